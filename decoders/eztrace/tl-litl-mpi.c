#include "tl-litl-mpi.h"

#include <glib/gi18n.h>

/* A list of world ranks. A header can claim any size for the world, so ranks that count up are never spelled out. */
typedef struct {
    uint32_t size, first;
    const uint32_t *ranks; /* NULL if they count up from `first` */
} Members;

/* Handles are addresses, and differ between processes. What processes share is the members, and how many
 * communicators with those members each had defined before. */
typedef struct {
    const Members *members;
    uint32_t id;
} Communicator;

/* All that have the same members. */
typedef struct {
    Members members;
    GPtrArray *communicators;
} Family;

/* A send or a receive, as its record gives it. */
typedef struct {
    int64_t bytes, peer, tag;
    uint64_t handle;
} Post;

/* A request is the address of the caller’s variable, which is used again and again. */
typedef struct {
    uint64_t address;
    TlEzReceiveId receive; /* posted and not yet completed */
    TlLitlMpiStep made_by; /* SEND_INIT or RECV_INIT, if it is persistent */
    Post post;             /* what MPI_Start does with it then */
} Request;

typedef struct {
    int64_t rank, size, any_source, any_tag;
    GHashTable *communicators; /* by handle */
    GHashTable *n_defined;     /* by Family */
    GHashTable *requests;
} Rank;

typedef struct {
    TlLitlMpi *mpi;
    TlLitlThread *thread;
    Rank *rank;
    TlEzReceiveId blocking_receive;
    int64_t barrier_begin_ns; /* of the latest; 0 before the first */

    /* The record that the following ones go on with */
    TlLitlMpiStep lead;
    int64_t lead_ns;
    Post post;
    int64_t n_listed, wanted; /* `wanted` is the size of a communicator, or the index of a request */
    GArray *ranks;
} Caller;

struct TlLitlMpi {
    TlEzRun *run;
    GHashTable *families;
    GHashTable *ranks, *callers; /* by TlLitlProcess, and by TlLitlThread */
    uint32_t n_communicators;
};

static guint hash_members(const void *key)
{
    const Members *members = key;
    guint hash = members->size * 0x9e3779b1U + members->first;
    for (size_t i = 0; members->ranks != NULL && i < members->size; i++)
        hash = (hash ^ members->ranks[i]) * 0x9e3779b1U;
    return hash;
}

static gboolean are_same_members(const void *a, const void *b)
{
    const Members *first = a;
    const Members *second = b;
    if (first->size != second->size || first->first != second->first)
        return FALSE;
    if (first->ranks == NULL || second->ranks == NULL)
        return first->ranks == second->ranks;
    return memcmp(first->ranks, second->ranks, first->size * sizeof *first->ranks) == 0;
}

static void free_family(void *data)
{
    Family *family = data;
    g_free((void *)family->members.ranks);
    g_ptr_array_unref(family->communicators);
    g_free(family);
}

static void free_rank(void *data)
{
    Rank *rank = data;
    g_hash_table_unref(rank->communicators);
    g_hash_table_unref(rank->n_defined);
    g_hash_table_unref(rank->requests);
    g_free(rank);
}

static void free_caller(void *data)
{
    Caller *caller = data;
    g_array_unref(caller->ranks);
    g_free(caller);
}

TlLitlMpi *tl_litl_mpi_new(TlEzRun *run)
{
    TlLitlMpi *self = g_new0(TlLitlMpi, 1);
    self->run = run;
    self->families = g_hash_table_new_full(hash_members, are_same_members, free_family, NULL);
    self->ranks = g_hash_table_new_full(NULL, NULL, NULL, free_rank);
    self->callers = g_hash_table_new_full(NULL, NULL, NULL, free_caller);
    return self;
}

void tl_litl_mpi_free(TlLitlMpi *self)
{
    g_hash_table_unref(self->families);
    g_hash_table_unref(self->ranks);
    g_hash_table_unref(self->callers);
    g_free(self);
}

static Rank *get_rank(TlLitlMpi *self, TlLitlProcess *process)
{
    Rank *rank = g_hash_table_lookup(self->ranks, process);
    if (rank == NULL) {
        rank = g_new(Rank, 1);
        *rank = (Rank){
            .rank = (int64_t)process->model->index,
            .any_source = INT64_MIN,
            .any_tag = INT64_MIN,
            .communicators = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
            .n_defined = g_hash_table_new(NULL, NULL),
            .requests = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        };
        g_hash_table_insert(self->ranks, process, rank);
        tl_builder_add_facts(self->run->builder, TL_FACT_FLOWS);
    }
    return rank;
}

static Caller *get_caller(TlLitlMpi *self, TlLitlThread *thread)
{
    Caller *caller = g_hash_table_lookup(self->callers, thread);
    if (caller == NULL) {
        caller = g_new(Caller, 1);
        *caller = (Caller){ self, thread, get_rank(self, thread->process) };
        caller->ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        g_hash_table_insert(self->callers, thread, caller);
    }
    return caller;
}

/* Communicators */

static Family *get_family(TlLitlMpi *self, Members members)
{
    Family *family = g_hash_table_lookup(self->families, &members);
    if (family == NULL) {
        if (members.ranks != NULL)
            members.ranks = g_memdup2(members.ranks, members.size * sizeof *members.ranks);
        family = g_new(Family, 1);
        *family = (Family){ members, g_ptr_array_new_with_free_func(g_free) };
        g_hash_table_add(self->families, family);
    }
    return family;
}

static void define_communicator(Caller *self, uint64_t handle, Members members)
{
    Family *family = get_family(self->mpi, members);
    size_t n_before = GPOINTER_TO_SIZE(g_hash_table_lookup(self->rank->n_defined, family));
    g_hash_table_insert(self->rank->n_defined, family, GSIZE_TO_POINTER(n_before + 1));
    if (n_before == family->communicators->len) {
        Communicator communicator = { &family->members, self->mpi->n_communicators++ };
        g_ptr_array_add(family->communicators, g_memdup2(&communicator, sizeof communicator));
    }
    g_hash_table_insert(self->rank->communicators, g_memdup2(&handle, sizeof handle),
                        family->communicators->pdata[n_before]);
}

static void define_if_complete(Caller *self)
{
    if (self->ranks->len < self->wanted)
        return;
    const uint32_t *ranks = (const uint32_t *)(void *)self->ranks->data;
    Members members = { self->ranks->len, self->ranks->len > 0 ? ranks[0] : 0 };
    for (uint32_t i = 0; i < members.size; i++)
        if (ranks[i] != members.first + i)
            members.ranks = ranks;
    define_communicator(self, self->post.handle, members);
    self->lead = TL_LITL_MPI_NONE;
}

/* Sends and receives */

/* Returns false for a post that can match nothing, such as one to MPI_PROC_NULL. */
static bool address(const Caller *self, const Post *post, bool is_send, TlEzEnvelope *envelope)
{
    const Communicator *communicator = g_hash_table_lookup(self->rank->communicators, &post->handle);
    bool is_wildcard = !is_send && post->peer == self->rank->any_source;
    if (communicator == NULL) {
        tl_builder_doubt(self->mpi->run->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->thread->reader.record.offset),
                         _("A message uses a communicator that the trace does not define, so it has no arrow."));
        return false;
    }
    const Members *members = communicator->members;
    if (!is_wildcard && (post->peer < 0 || post->peer >= members->size))
        return false;

    uint32_t own = self->rank->rank;
    uint32_t peer = is_wildcard ? 0 : members->ranks != NULL ? members->ranks[post->peer] : members->first + post->peer;
    *envelope = (TlEzEnvelope){ post->tag, communicator->id, is_send ? own : peer, is_send ? peer : own };
    if (!is_send)
        envelope->wildcards = is_wildcard * TL_EZ_ANY_SOURCE | (post->tag == self->rank->any_tag) * TL_EZ_ANY_TAG;
    return true;
}

static void post_send(Caller *self, const Post *post, int64_t time_ns, TlEvent *event)
{
    TlEzEnvelope envelope;
    if (!address(self, post, true, &envelope))
        return;
    tl_ez_messages_send(self->mpi->run->messages, self->thread->model, time_ns, &envelope, post->bytes, false);
    event->kind = TL_EVENT_SEND;
    event->value = post->bytes;
}

static TlEzReceiveId post_receive(Caller *self, const Post *post)
{
    TlEzEnvelope envelope;
    if (!address(self, post, false, &envelope))
        return 0;
    TlEzReceiveId id = tl_ez_messages_post(self->mpi->run->messages, envelope.destination);
    tl_ez_messages_address(self->mpi->run->messages, id, &envelope);
    return id;
}

static void complete(Caller *self, TlEzReceiveId *receive, int64_t time_ns, TlEvent *event)
{
    if (*receive == 0)
        return;
    tl_ez_messages_complete(self->mpi->run->messages, *receive, self->thread->model, time_ns);
    *receive = 0;
    event->kind = TL_EVENT_RECEIVE;
    event->value = -1; /* a receive records only the size of its buffer */
}

static Request *get_request(Caller *self, uint64_t address)
{
    Request *request = g_hash_table_lookup(self->rank->requests, &address);
    if (request == NULL) {
        request = g_memdup2(&(Request){ .address = address }, sizeof *request);
        g_hash_table_add(self->rank->requests, request);
    }
    return request;
}

static void post_request(Caller *self, Request *request, const Post *post, bool is_send, TlEvent *event)
{
    request->receive = is_send ? 0 : post_receive(self, post);
    if (is_send)
        post_send(self, post, event->time_ns, event);
}

/* What each record does. Their fields are those of the code table. */

static void apply_init(Caller *self, const int64_t *fields, TlEvent *event G_GNUC_UNUSED)
{
    self->rank->rank = fields[0];
    self->rank->size = self->thread->process->n_ranks = MAX(fields[1], 0);
    self->rank->any_source = fields[2];
    self->rank->any_tag = fields[3];
    tl_litl_process_set_rank(self->thread->process, fields[0]);
}

static void apply_world(Caller *self, const int64_t *fields, TlEvent *event G_GNUC_UNUSED)
{
    define_communicator(self, fields[0], (Members){ self->rank->size, 0 });
    define_communicator(self, fields[1], (Members){ 1, self->rank->rank });
}

static void apply_communicator(Caller *self, const int64_t *fields, TlEvent *event G_GNUC_UNUSED)
{
    self->post.handle = fields[0];
    self->wanted = fields[1];
    g_array_set_size(self->ranks, 0);
    define_if_complete(self);
}

static void apply_member(Caller *self, const int64_t *fields, TlEvent *event G_GNUC_UNUSED)
{
    if (self->lead != TL_LITL_MPI_COMM)
        return;
    g_array_append_vals(self->ranks, &(uint32_t){ fields[0] }, 1);
    define_if_complete(self);
}

static void apply_send(Caller *self, const int64_t *fields, TlEvent *event)
{
    post_send(self, &(Post){ fields[0], fields[1], fields[2], fields[3] }, event->time_ns, event);
}

static void apply_receive(Caller *self, const int64_t *fields, TlEvent *event G_GNUC_UNUSED)
{
    self->post = (Post){ fields[0], fields[1], fields[2], fields[3] };
    self->blocking_receive = post_receive(self, &self->post);
}

static void apply_receive_end(Caller *self, const int64_t *fields G_GNUC_UNUSED, TlEvent *event)
{
    complete(self, &self->blocking_receive, event->time_ns, event);
}

static void apply_nonblocking(Caller *self, const int64_t *fields, TlEvent *event)
{
    Post post = { fields[0], fields[1], fields[2], fields[4] };
    post_request(self, get_request(self, fields[3]), &post, self->lead == TL_LITL_MPI_ISEND, event);
}

static void apply_done(Caller *self, const int64_t *fields, TlEvent *event)
{
    complete(self, &get_request(self, fields[0])->receive, event->time_ns, event);
}

static void apply_one_done(Caller *self, const int64_t *fields, TlEvent *event G_GNUC_UNUSED)
{
    self->wanted = fields[1];
}

static void apply_persistent(Caller *self, const int64_t *fields, TlEvent *event G_GNUC_UNUSED)
{
    self->post = (Post){ .bytes = fields[1], .peer = fields[2] };
}

static void apply_start(Caller *self, const int64_t *fields, TlEvent *event)
{
    Request *request = get_request(self, fields[0]);
    if (request->made_by != TL_LITL_MPI_NONE)
        post_request(self, request, &request->post, request->made_by == TL_LITL_MPI_SEND_INIT, event);
}

static void apply_barrier(Caller *self, const int64_t *fields G_GNUC_UNUSED, TlEvent *event)
{
    self->barrier_begin_ns = event->time_ns;
}

static void apply_barrier_end(Caller *self, const int64_t *fields, TlEvent *event)
{
    const Communicator *communicator = g_hash_table_lookup(self->rank->communicators, &fields[0]);
    if (communicator != NULL && communicator->members->size == self->rank->size)
        tl_ez_clocks_note_collective(self->mpi->run->clocks, self->thread->model,
                                     (TlRange){ self->barrier_begin_ns, event->time_ns }, true);
}

static void apply_listed_request(Caller *self, const int64_t *fields, TlEvent *event)
{
    if (self->lead == TL_LITL_MPI_ALL_DONE || self->n_listed++ == self->wanted)
        complete(self, &get_request(self, fields[0])->receive, self->lead_ns, event);
}

static void apply_send_half(Caller *self, const int64_t *fields, TlEvent *event)
{
    post_send(self, &(Post){ fields[0], fields[1], fields[2], self->post.handle }, self->lead_ns, event);
    self->lead = TL_LITL_MPI_NONE;
}

static void apply_persistent_rest(Caller *self, const int64_t *fields, TlEvent *event G_GNUC_UNUSED)
{
    Request *request = get_request(self, fields[2]);
    request->made_by = self->lead;
    request->post = (Post){ self->post.bytes, self->post.peer, fields[0], fields[1] };
    self->lead = TL_LITL_MPI_NONE;
}

typedef void (*ApplyFunc)(Caller *self, const int64_t *fields, TlEvent *event);

static const struct {
    ApplyFunc apply;
    ApplyFunc apply_info; /* for the info records after it */
    size_t info_size;
} steps[TL_LITL_MPI_INFO + 1] = {
    [TL_LITL_MPI_INIT] = { apply_init },
    [TL_LITL_MPI_WORLD] = { apply_world },
    [TL_LITL_MPI_COMM] = { apply_communicator },
    [TL_LITL_MPI_MEMBER] = { apply_member },
    [TL_LITL_MPI_SEND] = { apply_send },
    [TL_LITL_MPI_ISEND] = { apply_nonblocking },
    [TL_LITL_MPI_RECV] = { apply_receive },
    [TL_LITL_MPI_SENDRECV] = { apply_receive, apply_send_half, 12 },
    [TL_LITL_MPI_RECV_END] = { apply_receive_end },
    [TL_LITL_MPI_IRECV] = { apply_nonblocking },
    [TL_LITL_MPI_DONE] = { apply_done },
    [TL_LITL_MPI_ALL_DONE] = { NULL, apply_listed_request, 8 },
    [TL_LITL_MPI_ONE_DONE] = { apply_one_done, apply_listed_request, 8 },
    [TL_LITL_MPI_SEND_INIT] = { apply_persistent, apply_persistent_rest, 20 },
    [TL_LITL_MPI_RECV_INIT] = { apply_persistent, apply_persistent_rest, 20 },
    [TL_LITL_MPI_START] = { apply_start },
    [TL_LITL_MPI_BARRIER] = { apply_barrier },
    [TL_LITL_MPI_BARRIER_END] = { apply_barrier_end },
};

void tl_litl_mpi_apply(TlLitlMpi *self, TlLitlThread *thread, const TlLitlCode *code, const uint64_t *fields,
                       TlEvent *event)
{
    Caller *caller = get_caller(self, thread);
    const TlLitlRecord *record = &thread->reader.record;
    TlLitlMpiStep step = code->mpi_step;
    bool is_info = step == TL_LITL_MPI_INFO;
    if (!is_info && step != TL_LITL_MPI_MEMBER) {
        caller->lead = step;
        caller->lead_ns = event->time_ns;
        caller->n_listed = 0;
    }

    ApplyFunc apply = is_info ? steps[caller->lead].apply_info : steps[step].apply;
    if (apply == NULL)
        return;
    if (is_info ? record->payload.size == steps[caller->lead].info_size
                : fields != NULL || step == TL_LITL_MPI_RECV_END) {
        apply(caller, (const int64_t *)fields, event);
    } else {
        caller->lead = TL_LITL_MPI_NONE;
        tl_builder_doubt(
            self->run->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record->offset),
            _("An MPI record does not have the length that 64-bit Open MPI gives it; arrows may be missing."));
    }
}
