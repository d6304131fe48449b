/* The boards that were reached through a debug probe, as the settings remember them. */
#pragma once

#include "tl-probe-snapshot.h"
#include "tl-transport.h"

typedef struct {
    const char *name; /* in the settings; and of its transport, if it can record */
    const char *title, *usual_address;
    bool reads_memory; /* so it takes snapshots, and needs an ELF file or a range */
    TlServerKind kind; /* if it does */
} TlServer;

enum {
    TL_N_SERVERS = 3,
};

extern const TlServer tl_servers[TL_N_SERVERS];

typedef struct {
    const TlServer *server;
    char *address;
    char *elf_path, *memory, *channel; /* each may be NULL */
    bool stays_halted;
    bool has_worked;
} TlProbeBoard;

TlProbeBoard *tl_probe_board_copy(const TlProbeBoard *self);
void tl_probe_board_free(TlProbeBoard *self);

/* Returns: (transfer full): such as "motor.elf · OpenOCD localhost:6666", safe to show on one line. */
char *tl_probe_board_dup_title(const TlProbeBoard *self);

/* For a board whose server can record. @connection borrows its texts. */
void tl_probe_board_fill_connection(const TlProbeBoard *self, TlConnectionSettings *connection);

/* Returns: (transfer full): TlProbeBoard, with the one that was used last first. */
GPtrArray *tl_probe_boards_load(void);

/* Returns: (transfer full): the last one that can take a snapshot, or else that can record; NULL if none can. */
TlProbeBoard *tl_probe_boards_dup_last(bool for_snapshot);

/* Puts @board first. Until it has worked, it is kept only as long as no other is used, so mistakes do not pile up. */
void tl_probe_boards_remember(const TlProbeBoard *board);

/* Notes that the last board at that address has worked. */
void tl_probe_boards_confirm(const char *server_name, const char *address);

void tl_probe_boards_forget(const TlProbeBoard *board);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlProbeBoard, tl_probe_board_free)
