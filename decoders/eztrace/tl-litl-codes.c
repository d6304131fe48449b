/* The codes and payloads are those of Debian’s EZTrace 1.1-10. A code is module << 16 | event. */
#include "tl-litl-codes.h"

/* clang-format off */
#define I32(name) { name, 4, TL_FIELD_SIGNED }
#define I64(name) { name, 8, TL_FIELD_SIGNED }
#define HANDLE(name) { name, 8, TL_FIELD_HEX }
#define WORD(name) { name, TL_LITL_WORD, TL_FIELD_SIGNED }
#define SIZE(name) { name, TL_LITL_WORD, TL_FIELD_UNSIGNED }
#define POINTER(name) { name, TL_LITL_WORD, TL_FIELD_HEX }
#define END { NULL }
/* clang-format on */

static const TlLitlField backtrace[] = { I32("frames"), END };
static const TlLitlField fork_section[] = { I64("section"), END };
static const TlLitlField team_begin[] = { I64("section"), I32("thread_num"), I32("team_size"), END };
static const TlLitlField team_end[] = { I32("thread_num"), END };
static const TlLitlField lock[] = { POINTER("lock"), END };
static const TlLitlField object[] = { POINTER("object"), END };
static const TlLitlField object_result[] = { POINTER("object"), I32("result"), END };
static const TlLitlField transfer[] = { I32("fd"), POINTER("buffer"), SIZE("bytes_asked"), END };
static const TlLitlField transfer_at[] = { I32("fd"), POINTER("buffer"), SIZE("bytes_asked"), WORD("offset"), END };
static const TlLitlField vector[] = { I32("fd"), POINTER("iov"), I32("iovcnt"), END };
static const TlLitlField stream[] = { POINTER("buffer"), SIZE("size"), SIZE("count"), POINTER("stream"), END };
static const TlLitlField select_us[] = { I32("nfds"), WORD("seconds"), WORD("microseconds"), END };
static const TlLitlField select_ns[] = { I32("nfds"), WORD("seconds"), WORD("nanoseconds"), END };
static const TlLitlField seek[] = { I32("fd"), WORD("offset"), I32("whence"), END };
static const TlLitlField poll_ms[] = { SIZE("nfds"), I32("timeout_ms"), END };
static const TlLitlField poll_ns[] = { SIZE("nfds"), WORD("seconds"), WORD("nanoseconds"), END };
static const TlLitlField block[] = { SIZE("bytes"), POINTER("block"), END };
static const TlLitlField resize[] = { SIZE("old_bytes"), SIZE("new_bytes"), POINTER("block"), END };
static const TlLitlField message[] = { I32("bytes"), I32("peer"), I32("tag"), HANDLE("comm"), END };
static const TlLitlField send_end[] = { I32("peer"), I32("tag"), HANDLE("comm"), END };
static const TlLitlField init[] = {
    I32("rank"), I32("size"), I32("any_source"), I32("any_tag"), HANDLE("request_null"), I32("proc_null"), END
};
static const TlLitlField init_info[] = { HANDLE("comm_world"), HANDLE("comm_self"), END };
static const TlLitlField new_comm[] = { HANDLE("comm"), I32("size"), END };
static const TlLitlField member[] = { I32("world_rank"), END };
static const TlLitlField comm[] = { HANDLE("comm"), END };
static const TlLitlField message_request[] = { I32("bytes"),      I32("peer"),    I32("tag"),
                                               HANDLE("request"), HANDLE("comm"), END };
static const TlLitlField request[] = { HANDLE("request"), END };
static const TlLitlField receive_end[] = { I32("unused"), I32("peer"), I32("tag"), HANDLE("comm"), END };
static const TlLitlField probe[] = { I32("peer"), I32("tag"), I32("bytes"), END };
static const TlLitlField count[] = { I32("count"), END };
static const TlLitlField count_index[] = { I32("count"), I32("index"), END };
static const TlLitlField broadcast[] = { HANDLE("comm"), I32("size"), I32("rank"), I32("root"), I32("bytes"), END };
static const TlLitlField rooted[] = { HANDLE("comm"), I32("size"), I32("rank"), I32("bytes"), I32("root"), END };
static const TlLitlField collective[] = { HANDLE("comm"), I32("size"), I32("rank"), I32("bytes"), END };
static const TlLitlField barrier[] = { HANDLE("comm"), I32("rank"), I32("size"), END };
static const TlLitlField collective_end[] = { HANDLE("comm"), I32("size"), I32("rank"), END };
static const TlLitlField rooted_request[] = { HANDLE("comm"), I32("size"), I32("rank"), HANDLE("request"),
                                              I32("bytes"),   I32("root"), END };
static const TlLitlField collective_request[] = { HANDLE("comm"),    I32("size"),  I32("rank"),
                                                  HANDLE("request"), I32("bytes"), END };
static const TlLitlField barrier_request[] = { HANDLE("comm"), I32("rank"), I32("size"), HANDLE("request"), END };
static const TlLitlField persistent[] = { HANDLE("buffer"), I32("bytes"), I32("peer"), END };
static const TlLitlField cpu[] = { WORD("cpu"), END };
static const TlLitlField send_half[] = { I32("bytes"), I32("peer"), I32("tag"), END };
static const TlLitlField persistent_rest[] = { I32("tag"), HANDLE("comm"), HANDLE("request"), END };

const TlLitlCode tl_litl_codes[] = {
    { 0x000001, TL_LITL_THREAD_BEGIN, "NEW_THREAD" },
    { 0x000002, TL_LITL_THREAD_END, "END_THREAD" },
    { 0x000004, TL_LITL_OPEN, "pthread_join begin", "pthread_join" },
    { 0x000005, TL_LITL_CLOSE, "pthread_join end", "pthread_join" },
    { 0x000006, TL_LITL_OPEN, "pthread_create begin", "pthread_create" },
    { 0x000007, TL_LITL_CLOSE, "pthread_create end", "pthread_create" },
    { 0x00f000, TL_LITL_MARK, "SIGNAL_RECEIVED" },
    { 0x00f001, TL_LITL_MARK, "BACKTRACE_DEPTH", NULL, backtrace },
    { 0x00f002, TL_LITL_MARK, "CALLING_FUNCTION" },
    { 0x00fff4, TL_LITL_CLOSE, "STOP_FLUSH", "EZTrace flush" },
    { 0x00fff5, TL_LITL_OPEN, "START_FLUSH", "EZTrace flush" },

    { 0x010001, TL_LITL_OPEN, "OpenMP fork", "OpenMP Parallel", fork_section },
    { 0x010002, TL_LITL_OPEN_WORKER, "OpenMP team member begins", "OpenMP Parallel", team_begin },
    { 0x010003, TL_LITL_CLOSE, "OpenMP team member ends", "OpenMP Parallel", team_end },
    { 0x010005, TL_LITL_OPEN, "GOMP critical requested", "OpenMP critical wait" },
    { 0x010006, TL_LITL_SWITCH, "GOMP critical obtained", "OpenMP critical", .closes = "OpenMP critical wait" },
    { 0x010007, TL_LITL_CLOSE, "GOMP critical released", "OpenMP critical" },
    { 0x010010, TL_LITL_OPEN, "OpenMP atomic begin", "OpenMP atomic" },
    { 0x010011, TL_LITL_CLOSE, "OpenMP atomic end", "OpenMP atomic" },
    { 0x010020, TL_LITL_OPEN, "OpenMP barrier begin", "OpenMP barrier" },
    { 0x010021, TL_LITL_CLOSE, "OpenMP barrier end", "OpenMP barrier" },
    { 0x010022, TL_LITL_OPEN, "OpenMP implicit barrier begin", "OpenMP implicit barrier" },
    { 0x010023, TL_LITL_CLOSE, "OpenMP implicit barrier end", "OpenMP implicit barrier" },
    { 0x010030, TL_LITL_OPEN, "OpenMP flush begin", "OpenMP flush" },
    { 0x010031, TL_LITL_CLOSE, "OpenMP flush end", "OpenMP flush" },
    { 0x010040, TL_LITL_OPEN, "OpenMP critical construct begin", "OpenMP critical construct" },
    { 0x010041, TL_LITL_CLOSE, "OpenMP critical construct end", "OpenMP critical construct" },
    { 0x010042, TL_LITL_MARK, "OpenMP critical body begins" },
    { 0x010043, TL_LITL_MARK, "OpenMP critical body ends" },
    { 0x010050, TL_LITL_OPEN, "OpenMP For begin", "OpenMP For" },
    { 0x010051, TL_LITL_CLOSE, "OpenMP For end", "OpenMP For" },
    { 0x010052, TL_LITL_OPEN, "OpenMP For begin, with caller", "OpenMP For" },
    { 0x010060, TL_LITL_OPEN, "OpenMP master begin", "OpenMP master" },
    { 0x010061, TL_LITL_CLOSE, "OpenMP master end", "OpenMP master" },
    { 0x010080, TL_LITL_OPEN, "OpenMP sections begin", "OpenMP sections" },
    { 0x010081, TL_LITL_CLOSE, "OpenMP sections end", "OpenMP sections" },
    { 0x010082, TL_LITL_OPEN, "OpenMP Section begin", "OpenMP Section" },
    { 0x010083, TL_LITL_CLOSE, "OpenMP Section end", "OpenMP Section" },
    { 0x010090, TL_LITL_OPEN, "OpenMP single begin", "OpenMP single" },
    { 0x010091, TL_LITL_CLOSE, "OpenMP single end", "OpenMP single" },
    { 0x010092, TL_LITL_OPEN, "OpenMP single body begin", "OpenMP single body" },
    { 0x010093, TL_LITL_CLOSE, "OpenMP single body end", "OpenMP single body" },
    { 0x0100a0, TL_LITL_OPEN, "OpenMP Workshare begin", "OpenMP Workshare" },
    { 0x0100a1, TL_LITL_CLOSE, "OpenMP Workshare end", "OpenMP Workshare" },
    { 0x0100b0, TL_LITL_OPEN, "OpenMP Task run begin", "OpenMP Task run" },
    { 0x0100b1, TL_LITL_CLOSE, "OpenMP Task run end", "OpenMP Task run" },
    { 0x0100b2, TL_LITL_OPEN, "OpenMP Task create begin", "OpenMP Task create" },
    { 0x0100b3, TL_LITL_CLOSE, "OpenMP Task create end", "OpenMP Task create" },
    { 0x0100b4, TL_LITL_OPEN, "OpenMP Untied Task run begin", "OpenMP Untied Task run" },
    { 0x0100b5, TL_LITL_CLOSE, "OpenMP Untied Task run end", "OpenMP Untied Task run" },
    { 0x0100b6, TL_LITL_OPEN, "OpenMP Untied Task create begin", "OpenMP Untied Task create" },
    { 0x0100b7, TL_LITL_CLOSE, "OpenMP Untied Task create end", "OpenMP Untied Task create" },
    { 0x0100b8, TL_LITL_OPEN, "OpenMP Task wait begin", "OpenMP Task wait" },
    { 0x0100b9, TL_LITL_CLOSE, "OpenMP Task wait end", "OpenMP Task wait" },
    { 0x010101, TL_LITL_OPEN, "OpenMP Set Lock begin", "OpenMP Set Lock", lock },
    { 0x010102, TL_LITL_CLOSE, "OpenMP Set Lock end", "OpenMP Set Lock", lock },
    { 0x010103, TL_LITL_MARK, "OpenMP test lock succeeded", "OpenMP test lock", lock },
    { 0x010104, TL_LITL_MARK, "OpenMP unset lock", "OpenMP unset lock", lock },
    { 0x010111, TL_LITL_OPEN, "OpenMP Set Nest Lock begin", "OpenMP Set Nest Lock", lock },
    { 0x010112, TL_LITL_CLOSE, "OpenMP Set Nest Lock end", "OpenMP Set Nest Lock", lock },
    { 0x010113, TL_LITL_MARK, "OpenMP test nest lock succeeded", "OpenMP test lock", lock },
    { 0x010114, TL_LITL_MARK, "OpenMP unset nest lock", "OpenMP unset lock", lock },
    { 0x01ffff, TL_LITL_MARK, "OpenMP finalize" },

    { 0x020010, TL_LITL_MARK, "sem_post", "sem_post", object },
    { 0x020011, TL_LITL_OPEN, "sem_wait begin", "sem_wait", object },
    { 0x020012, TL_LITL_CLOSE, "sem_wait end", "sem_wait", object_result },
    { 0x020020, TL_LITL_OPEN, "pthread_spin_lock begin", "pthread_spin_lock", object },
    { 0x020021, TL_LITL_CLOSE, "pthread_spin_lock end", "pthread_spin_lock", object_result },
    { 0x020022, TL_LITL_MARK, "pthread_spin_unlock", "pthread_spin_unlock", object },
    { 0x020023, TL_LITL_MARK, "pthread_spin_trylock", "pthread_spin_trylock", object_result },
    { 0x020030, TL_LITL_MARK, "pthread_mutex_trylock succeeded", "pthread_mutex_trylock", object },
    { 0x020033, TL_LITL_OPEN, "pthread_mutex_lock begin", "pthread_mutex_lock", object },
    { 0x020034, TL_LITL_CLOSE, "pthread_mutex_lock end", "pthread_mutex_lock", object_result },
    { 0x020035, TL_LITL_MARK, "pthread_mutex_unlock", "pthread_mutex_unlock", object },
    { 0x020040, TL_LITL_MARK, "pthread_cond_signal", NULL, object },
    { 0x020041, TL_LITL_MARK, "pthread_cond_broadcast", NULL, object },
    { 0x020042, TL_LITL_OPEN, "pthread_cond_wait begin", "pthread_cond_wait", object },
    { 0x020043, TL_LITL_CLOSE, "pthread_cond_wait end", "pthread_cond_wait", object },
    { 0x020050, TL_LITL_OPEN, "pthread_rwlock_rdlock begin", "pthread_rwlock_rdlock", object },
    { 0x020051, TL_LITL_CLOSE, "pthread_rwlock_rdlock end", "pthread_rwlock_rdlock", object },
    { 0x020052, TL_LITL_OPEN, "pthread_rwlock_wrlock begin", "pthread_rwlock_wrlock", object },
    { 0x020053, TL_LITL_CLOSE, "pthread_rwlock_wrlock end", "pthread_rwlock_wrlock", object },
    { 0x020054, TL_LITL_MARK, "pthread_rwlock_unlock", "pthread_rwlock_unlock", object },
    { 0x020060, TL_LITL_OPEN, "pthread_barrier_wait begin", "pthread_barrier_wait", object },
    { 0x020061, TL_LITL_CLOSE, "pthread_barrier_wait end", "pthread_barrier_wait", object },

    { 0x030110, TL_LITL_OPEN, "read begin", "read", transfer },
    { 0x030111, TL_LITL_CLOSE, "read end", "read", transfer },
    { 0x030120, TL_LITL_OPEN, "pread begin", "pread", transfer_at },
    { 0x030121, TL_LITL_CLOSE, "pread end", "pread", transfer_at },
    { 0x030130, TL_LITL_OPEN, "readv begin", "readv", vector },
    { 0x030131, TL_LITL_CLOSE, "readv end", "readv", vector },
    { 0x030140, TL_LITL_OPEN, "fread begin", "fread", stream },
    { 0x030141, TL_LITL_CLOSE, "fread end", "fread", stream },
    { 0x030210, TL_LITL_OPEN, "write begin", "write", transfer },
    { 0x030211, TL_LITL_CLOSE, "write end", "write", transfer },
    { 0x030220, TL_LITL_OPEN, "pwrite begin", "pwrite", transfer_at },
    { 0x030221, TL_LITL_CLOSE, "pwrite end", "pwrite", transfer_at },
    { 0x030230, TL_LITL_OPEN, "writev begin", "writev", vector },
    { 0x030231, TL_LITL_CLOSE, "writev end", "writev", vector },
    { 0x030240, TL_LITL_OPEN, "fwrite begin", "fwrite", stream },
    { 0x030241, TL_LITL_CLOSE, "fwrite end", "fwrite", stream },
    { 0x030310, TL_LITL_OPEN, "select begin", "select", select_us },
    { 0x030311, TL_LITL_CLOSE, "select end", "select", select_us },
    { 0x030320, TL_LITL_OPEN, "pselect begin", "pselect", select_ns },
    { 0x030321, TL_LITL_CLOSE, "pselect end", "pselect", select_ns },
    { 0x030330, TL_LITL_OPEN, "lseek begin", "lseek", seek },
    { 0x030331, TL_LITL_CLOSE, "lseek end", "lseek", seek },
    { 0x030340, TL_LITL_OPEN, "poll begin", "poll", poll_ms },
    { 0x030341, TL_LITL_CLOSE, "poll end", "poll", poll_ms },
    { 0x030350, TL_LITL_OPEN, "ppoll begin", "ppoll", poll_ns },
    { 0x030351, TL_LITL_CLOSE, "ppoll end", "ppoll", poll_ns },

    { 0x050001, TL_LITL_ALLOCATE, "malloc or calloc", NULL, block },
    { 0x050003, TL_LITL_REALLOCATE, "realloc", NULL, resize },
    { 0x050010, TL_LITL_FREE, "free", NULL, block },

    { 0x060001, TL_LITL_MARK, "PAPI init" },
    { 0x060002, TL_LITL_MARK, "PAPI counter definition" },
    { 0x060010, TL_LITL_MARK, "PAPI measurement" },

    { 0x080008, TL_LITL_OPEN_USER, "ENTER_EVENT_RED", .color = 0xe5484d },
    { 0x080009, TL_LITL_CLOSE_USER, "LEAVE_EVENT" },
    { 0x080010, TL_LITL_OPEN_USER, "ENTER_EVENT_YELLOW", .color = 0xf5d130 },
    { 0x080011, TL_LITL_OPEN_USER, "ENTER_EVENT_BLUE", .color = 0x3e8ef0 },
    { 0x080012, TL_LITL_OPEN_USER, "ENTER_EVENT_PINK", .color = 0xf78fc8 },
    { 0x080013, TL_LITL_OPEN_USER, "ENTER_EVENT_GREEN", .color = 0x3fb765 },

    { 0x0a0001, TL_LITL_OPEN, "MPI_Send begin", "MPI_Send", message, TL_LITL_MPI_SEND },
    { 0x0a0002, TL_LITL_CLOSE, "MPI_Send end", "MPI_Send", send_end },
    { 0x0a0003, TL_LITL_OPEN, "MPI_Bsend begin", "MPI_Bsend", message, TL_LITL_MPI_SEND },
    { 0x0a0004, TL_LITL_CLOSE, "MPI_Bsend end", "MPI_Bsend", send_end },
    { 0x0a0005, TL_LITL_OPEN, "MPI_Ssend begin", "MPI_Ssend", message, TL_LITL_MPI_SEND },
    { 0x0a0006, TL_LITL_CLOSE, "MPI_Ssend end", "MPI_Ssend", send_end },
    { 0x0a0007, TL_LITL_OPEN, "MPI_Rsend begin", "MPI_Rsend", message, TL_LITL_MPI_SEND },
    { 0x0a0008, TL_LITL_CLOSE, "MPI_Rsend end", "MPI_Rsend", send_end },
    { 0x0a000a, TL_LITL_OPEN, "MPI_Sendrecv begin", "MPI_Sendrecv", message, TL_LITL_MPI_SENDRECV },
    { 0x0a000b, TL_LITL_CLOSE, "MPI_Sendrecv end", "MPI_Sendrecv", message, TL_LITL_MPI_RECV_END },
    { 0x0a000c, TL_LITL_OPEN, "MPI_Sendrecv_replace begin", "MPI_Sendrecv_replace", message, TL_LITL_MPI_SENDRECV },
    { 0x0a000d, TL_LITL_CLOSE, "MPI_Sendrecv_replace end", "MPI_Sendrecv_replace", message, TL_LITL_MPI_RECV_END },
    { 0x0a0010, TL_LITL_MARK, "MPI init", NULL, init, TL_LITL_MPI_INIT },
    { 0x0a0011, TL_LITL_MARK, "MPI init info", NULL, init_info, TL_LITL_MPI_WORLD },
    { 0x0a0012, TL_LITL_MARK, "MPI new communicator", NULL, new_comm, TL_LITL_MPI_COMM },
    { 0x0a0013, TL_LITL_MARK, "MPI communicator member", NULL, member, TL_LITL_MPI_MEMBER },
    { 0x0a0014, TL_LITL_MARK, "MPI communicator freed", NULL, comm },
    { 0x0a0101, TL_LITL_OPEN, "MPI_Isend begin", "MPI_Isend", message_request, TL_LITL_MPI_ISEND },
    { 0x0a0103, TL_LITL_OPEN, "MPI_Ibsend begin", "MPI_Ibsend", message_request, TL_LITL_MPI_ISEND },
    { 0x0a0105, TL_LITL_OPEN, "MPI_Issend begin", "MPI_Issend", message_request, TL_LITL_MPI_ISEND },
    { 0x0a0107, TL_LITL_OPEN, "MPI_Irsend begin", "MPI_Irsend", message_request, TL_LITL_MPI_ISEND },
    { 0x0a0111, TL_LITL_CLOSE, "MPI_Isend end", "MPI_Isend", request },
    { 0x0a0113, TL_LITL_CLOSE, "MPI_Ibsend end", "MPI_Ibsend", request },
    { 0x0a0115, TL_LITL_CLOSE, "MPI_Issend end", "MPI_Issend", request },
    { 0x0a0117, TL_LITL_CLOSE, "MPI_Irsend end", "MPI_Irsend", request },
    { 0x0a0201, TL_LITL_MARK, "MPI_Put" },
    { 0x0a0202, TL_LITL_MARK, "MPI_Put (other end)" },
    { 0x0a0203, TL_LITL_MARK, "MPI_Get" },
    { 0x0a0204, TL_LITL_MARK, "MPI_Get (other end)" },
    { 0x0a1003, TL_LITL_OPEN, "MPI_Recv begin", "MPI_Recv", message, TL_LITL_MPI_RECV },
    { 0x0a1004, TL_LITL_CLOSE, "MPI_Recv end", "MPI_Recv", receive_end, TL_LITL_MPI_RECV_END },
    { 0x0a1005, TL_LITL_OPEN, "MPI_Irecv begin", "MPI_Irecv", message_request, TL_LITL_MPI_IRECV },
    { 0x0a1006, TL_LITL_CLOSE, "MPI_Irecv end", "MPI_Irecv", request },
    { 0x0a2001, TL_LITL_OPEN_ONCE, "MPI_Wait begin", "MPI_Wait", request },
    { 0x0a2002, TL_LITL_CLOSE, "MPI_Wait end", "MPI_Wait", request, TL_LITL_MPI_DONE },
    { 0x0a2003, TL_LITL_MARK, "MPI_Test succeeded", NULL, request, TL_LITL_MPI_DONE },
    { 0x0a2004, TL_LITL_OPEN, "MPI_Probe begin", "MPI_Probe" },
    { 0x0a2005, TL_LITL_CLOSE, "MPI_Probe end", "MPI_Probe", probe },
    { 0x0a2006, TL_LITL_MARK, "MPI_Iprobe succeeded", NULL, probe },
    { 0x0a2008, TL_LITL_OPEN, "MPI_Waitany begin", "MPI_Waitany", count },
    { 0x0a2009, TL_LITL_CLOSE, "MPI_Waitany end", "MPI_Waitany", count_index, TL_LITL_MPI_ONE_DONE },
    { 0x0a200a, TL_LITL_OPEN, "MPI_Waitall begin", "MPI_Waitall", count },
    { 0x0a200b, TL_LITL_CLOSE, "MPI_Waitall end", "MPI_Waitall", count, TL_LITL_MPI_ALL_DONE },
    { 0x0a200c, TL_LITL_CLOSE, "MPI_Waitsome end, request not completed", "MPI_Wait", request },
    { 0x0a3001, TL_LITL_OPEN, "MPI_Bcast begin", "MPI_Bcast", broadcast },
    { 0x0a3002, TL_LITL_OPEN, "MPI_Gather begin", "MPI_Gather", rooted },
    { 0x0a3003, TL_LITL_OPEN, "MPI_Gatherv begin", "MPI_Gatherv", rooted },
    { 0x0a3004, TL_LITL_OPEN, "MPI_Scatter begin", "MPI_Scatter", rooted },
    { 0x0a3005, TL_LITL_OPEN, "MPI_Scatterv begin", "MPI_Scatterv", rooted },
    { 0x0a3006, TL_LITL_OPEN, "MPI_Allgather begin", "MPI_Allgather", collective },
    { 0x0a3007, TL_LITL_OPEN, "MPI_Allgatherv begin", "MPI_Allgatherv", collective },
    { 0x0a3008, TL_LITL_OPEN, "MPI_Alltoall begin", "MPI_Alltoall", collective },
    { 0x0a3009, TL_LITL_OPEN, "MPI_Alltoallv begin", "MPI_Alltoallv", collective },
    { 0x0a300a, TL_LITL_OPEN, "MPI_Reduce begin", "MPI_Reduce", rooted },
    { 0x0a300b, TL_LITL_OPEN, "MPI_Allreduce begin", "MPI_Allreduce", collective },
    { 0x0a300c, TL_LITL_OPEN, "MPI_Reduce_scatter begin", "MPI_Reduce_scatter", collective },
    { 0x0a300d, TL_LITL_OPEN, "MPI_Scan begin", "MPI_Scan", collective },
    { 0x0a300e, TL_LITL_OPEN, "MPI_Barrier begin", "MPI_Barrier", barrier, TL_LITL_MPI_BARRIER },
    { 0x0a3011, TL_LITL_CLOSE, "MPI_Bcast end", "MPI_Bcast", collective_end },
    { 0x0a3012, TL_LITL_CLOSE, "MPI_Gather end", "MPI_Gather", collective_end },
    { 0x0a3013, TL_LITL_CLOSE, "MPI_Gatherv end", "MPI_Gatherv", collective_end },
    { 0x0a3014, TL_LITL_CLOSE, "MPI_Scatter end", "MPI_Scatter", collective_end },
    { 0x0a3015, TL_LITL_CLOSE, "MPI_Scatterv end", "MPI_Scatterv", collective_end },
    { 0x0a3016, TL_LITL_CLOSE, "MPI_Allgather end", "MPI_Allgather", collective_end },
    { 0x0a3017, TL_LITL_CLOSE, "MPI_Allgatherv end", "MPI_Allgatherv", collective_end },
    { 0x0a3018, TL_LITL_CLOSE, "MPI_Alltoall end", "MPI_Alltoall", collective_end },
    { 0x0a3019, TL_LITL_CLOSE, "MPI_Alltoallv end", "MPI_Alltoallv", collective_end },
    { 0x0a301a, TL_LITL_CLOSE, "MPI_Reduce end", "MPI_Reduce", collective_end },
    { 0x0a301b, TL_LITL_CLOSE, "MPI_Allreduce end", "MPI_Allreduce", collective_end },
    { 0x0a301c, TL_LITL_CLOSE, "MPI_Reduce_scatter end", "MPI_Reduce_scatter", collective_end },
    { 0x0a301d, TL_LITL_CLOSE, "MPI_Scan end", "MPI_Scan", collective_end },
    { 0x0a301e, TL_LITL_CLOSE, "MPI_Barrier end", "MPI_Barrier", barrier, TL_LITL_MPI_BARRIER_END },
    { 0x0a3021, TL_LITL_OPEN, "MPI_Ibcast begin", "MPI_Ibcast", rooted_request },
    { 0x0a3022, TL_LITL_OPEN, "MPI_Igather begin", "MPI_Igather", rooted_request },
    { 0x0a3023, TL_LITL_OPEN, "MPI_Igatherv begin", "MPI_Igatherv", rooted_request },
    { 0x0a3024, TL_LITL_OPEN, "MPI_Iscatter begin", "MPI_Iscatter", rooted_request },
    { 0x0a3025, TL_LITL_OPEN, "MPI_Iscatterv begin", "MPI_Iscatterv", rooted_request },
    { 0x0a3026, TL_LITL_OPEN, "MPI_Iallgather begin", "MPI_Iallgather", collective_request },
    { 0x0a3027, TL_LITL_OPEN, "MPI_Iallgatherv begin", "MPI_Iallgatherv", collective_request },
    { 0x0a3028, TL_LITL_OPEN, "MPI_Ialltoall begin", "MPI_Ialltoall", collective_request },
    { 0x0a3029, TL_LITL_OPEN, "MPI_Ialltoallv begin", "MPI_Ialltoallv", collective_request },
    { 0x0a302a, TL_LITL_OPEN, "MPI_Ireduce begin", "MPI_Ireduce", rooted_request },
    { 0x0a302b, TL_LITL_OPEN, "MPI_Iallreduce begin", "MPI_Iallreduce", collective_request },
    { 0x0a302c, TL_LITL_OPEN, "MPI_Ireduce_scatter begin", "MPI_Ireduce_scatter", collective_request },
    { 0x0a302d, TL_LITL_OPEN, "MPI_Iscan begin", "MPI_Iscan", collective_request },
    { 0x0a302e, TL_LITL_OPEN, "MPI_Ibarrier begin", "MPI_Ibarrier", barrier_request },
    { 0x0a3121, TL_LITL_CLOSE, "MPI_Ibcast end", "MPI_Ibcast", request },
    { 0x0a3122, TL_LITL_CLOSE, "MPI_Igather end", "MPI_Igather", request },
    { 0x0a3123, TL_LITL_CLOSE, "MPI_Igatherv end", "MPI_Igatherv", request },
    { 0x0a3124, TL_LITL_CLOSE, "MPI_Iscatter end", "MPI_Iscatter", request },
    { 0x0a3125, TL_LITL_CLOSE, "MPI_Iscatterv end", "MPI_Iscatterv", request },
    { 0x0a3126, TL_LITL_CLOSE, "MPI_Iallgather end", "MPI_Iallgather", request },
    { 0x0a3127, TL_LITL_CLOSE, "MPI_Iallgatherv end", "MPI_Iallgatherv", request },
    { 0x0a3128, TL_LITL_CLOSE, "MPI_Ialltoall end", "MPI_Ialltoall", request },
    { 0x0a3129, TL_LITL_CLOSE, "MPI_Ialltoallv end", "MPI_Ialltoallv", request },
    { 0x0a312a, TL_LITL_CLOSE, "MPI_Ireduce end", "MPI_Ireduce", request },
    { 0x0a312b, TL_LITL_CLOSE, "MPI_Iallreduce end", "MPI_Iallreduce", request },
    { 0x0a312c, TL_LITL_CLOSE, "MPI_Ireduce_scatter end", "MPI_Ireduce_scatter", request },
    { 0x0a312d, TL_LITL_CLOSE, "MPI_Iscan end", "MPI_Iscan", request },
    { 0x0a312e, TL_LITL_CLOSE, "MPI_Ibarrier end", "MPI_Ibarrier", request },
    { 0x0a4001, TL_LITL_MARK, "MPI spawn" },
    { 0x0a4002, TL_LITL_MARK, "MPI spawned" },
    { 0x0a5001, TL_LITL_MARK, "MPI_Send_init", NULL, persistent, TL_LITL_MPI_SEND_INIT },
    { 0x0a5002, TL_LITL_MARK, "MPI_Bsend_init", NULL, persistent, TL_LITL_MPI_SEND_INIT },
    { 0x0a5003, TL_LITL_MARK, "MPI_Rsend_init", NULL, persistent, TL_LITL_MPI_SEND_INIT },
    { 0x0a5004, TL_LITL_MARK, "MPI_Ssend_init", NULL, persistent, TL_LITL_MPI_SEND_INIT },
    { 0x0a5010, TL_LITL_MARK, "MPI_Recv_init", NULL, persistent, TL_LITL_MPI_RECV_INIT },
    { 0x0a5100, TL_LITL_MARK, "MPI_Start", NULL, request, TL_LITL_MPI_START },
    { 0x0a6001, TL_LITL_MARK, "MPI_Cancel" },
    { 0x0a9999, TL_LITL_MARK, "MPI info", NULL, request, TL_LITL_MPI_INFO },
    { 0x0a9999, TL_LITL_MARK, "MPI info", NULL, send_half, TL_LITL_MPI_INFO },
    { 0x0a9999, TL_LITL_MARK, "MPI info", NULL, persistent_rest, TL_LITL_MPI_INFO },
    { 0x0a9999, TL_LITL_MARK, "MPI info", NULL, NULL, TL_LITL_MPI_INFO },

    { 0x100001, TL_LITL_CPU, "GETCPU", NULL, cpu },
};

const size_t tl_litl_n_codes = G_N_ELEMENTS(tl_litl_codes);
