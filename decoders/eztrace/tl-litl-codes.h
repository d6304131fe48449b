/* The table of EZTrace 1.1’s event codes. */
#pragma once

#include "tl-event.h"

enum {
    TL_LITL_CODE_END_THREAD = 0x000002,
    TL_LITL_CODE_CREATE_THREAD = 0x000006,
    TL_LITL_CODE_BACKTRACE = 0x00f001,
    TL_LITL_CODE_FRAME = 0x00f002,
    TL_LITL_MODULE_OLD_MPI = 0x04,
    TL_LITL_MODULE_MPI = 0x0a,
};

typedef enum {
    TL_LITL_MARK,
    TL_LITL_THREAD_BEGIN,
    TL_LITL_THREAD_END,
    TL_LITL_OPEN,
    TL_LITL_OPEN_ONCE,   /* not inside itself: MPI_Waitsome writes one record for each request */
    TL_LITL_OPEN_WORKER, /* not in the team’s master, which is in the region already */
    TL_LITL_CLOSE,
    TL_LITL_SWITCH,
    TL_LITL_OPEN_USER,
    TL_LITL_CLOSE_USER,
    TL_LITL_ALLOCATE,
    TL_LITL_REALLOCATE,
    TL_LITL_FREE,
    TL_LITL_CPU,
} TlLitlAction;

/* A record’s part in passing messages. */
typedef enum {
    TL_LITL_MPI_NONE,
    TL_LITL_MPI_INIT,
    TL_LITL_MPI_WORLD,
    TL_LITL_MPI_COMM,
    TL_LITL_MPI_MEMBER,
    TL_LITL_MPI_SEND,
    TL_LITL_MPI_ISEND,
    TL_LITL_MPI_RECV,
    TL_LITL_MPI_SENDRECV,
    TL_LITL_MPI_RECV_END,
    TL_LITL_MPI_IRECV,
    TL_LITL_MPI_DONE,
    TL_LITL_MPI_ALL_DONE,
    TL_LITL_MPI_ONE_DONE,
    TL_LITL_MPI_SEND_INIT,
    TL_LITL_MPI_RECV_INIT,
    TL_LITL_MPI_START,
    TL_LITL_MPI_BARRIER,
    TL_LITL_MPI_BARRIER_END,
    TL_LITL_MPI_INFO, /* goes on with the record before it. It has a row for each payload, and a last one for none */
} TlLitlMpiStep;

enum {
    TL_LITL_WORD = 0, /* as a size: that of the recording machine’s word */
    TL_LITL_MAX_FIELDS = 6,
};

typedef struct {
    const char *name;
    unsigned size;
    TlFieldFormat format;
} TlLitlField;

typedef struct {
    uint32_t code;
    TlLitlAction action;
    const char *name;
    const char *call;          /* the region that it opens or closes, or the call that a mark stands for */
    const TlLitlField *fields; /* up to one with no name; NULL if the payload is empty or not understood */
    TlLitlMpiStep mpi_step;
    uint32_t color;     /* OPEN_USER */
    const char *closes; /* SWITCH: the region that ends */
} TlLitlCode;

extern const TlLitlCode tl_litl_codes[];
extern const size_t tl_litl_n_codes;
