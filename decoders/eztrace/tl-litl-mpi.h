/* Follows the MPI records of LiTL files: communicators, requests, and from them the sends and receives. */
#pragma once

#include "tl-litl-codes.h"
#include "tl-litl-process.h"

typedef struct TlLitlMpi TlLitlMpi;

TlLitlMpi *tl_litl_mpi_new(TlEzRun *run);
void tl_litl_mpi_free(TlLitlMpi *self);

/* Give it every record of the MPI module, in time order. @fields are those of the code’s row, or NULL if the payload
 * does not have their length. Makes @event a send or a receive, if it is one. */
void tl_litl_mpi_apply(TlLitlMpi *self, TlLitlThread *thread, const TlLitlCode *code, const uint64_t *fields,
                       TlEvent *event);
