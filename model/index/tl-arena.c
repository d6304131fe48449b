#include "tl-arena.h"

#include "tl-memory-limit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    FIRST_CHUNK_SIZE = 16 << 10,
    LEAST_SPILLED_SIZE = 1 << 20, /* a small arena is not worth a file */
    LARGEST_CHUNK_SIZE = 32 << 20,
    HUGE_PAGE_SIZE = 2 << 20,
    MOST_IN_SMALL_PAGES = 192 << 20,
    PAGING_STEP = 256 << 10,
    FIRST_LEAN_FILE_CHUNK_SIZE = 4 << 20,
    MOST_LEAN_READ_FAULTS = 192,   /* each may map 64 kB */
    MOST_LEAN_WRITE_FAULTS = 1024, /* each maps one page */
    READS_PER_LOOK = 32,
};

typedef struct {
    char *data;
    size_t size;
    bool is_in_file;
} Chunk;

struct TlArena {
    GArray *chunks;
    char *next;
    size_t room;         /* from `next` on */
    size_t unpaged_room; /* the rest of the chunk, if it is paged in by steps */
    size_t chunk_size;
    int fd, failure;
    uint64_t file_size;

    char *spare_folder; /* NULL unless it is lean */
    GMutex lock;        /* for `chunks` and the count of faults, since readers let go of pages too */
    long n_faults;      /* of the process, when they last did */
    atomic_uint n_reads;
};

static atomic_size_t bytes_in_memory;

static void clear_chunk(void *data)
{
    Chunk *chunk = data;
    if (chunk->is_in_file) {
        munmap(chunk->data, chunk->size);
    } else {
        bytes_in_memory -= chunk->size;
        g_free(chunk->data);
    }
}

TlArena *tl_arena_new(void)
{
    TlArena *self = g_atomic_rc_box_new0(TlArena);
    self->chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    g_array_set_clear_func(self->chunks, clear_chunk);
    self->chunk_size = FIRST_CHUNK_SIZE;
    self->fd = -1;
    g_mutex_init(&self->lock);
    return self;
}

TlArena *tl_arena_new_lean(const char *spare_folder)
{
    TlArena *self = tl_arena_new();
    self->spare_folder = g_strdup(spare_folder);
    return self;
}

bool tl_arena_is_lean(const TlArena *self)
{
    return self->spare_folder != NULL;
}

TlArena *tl_arena_new_like(const TlArena *other)
{
    return tl_arena_new_lean(other->spare_folder);
}

TlArena *tl_arena_ref(TlArena *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    TlArena *self = data;
    g_array_unref(self->chunks);
    g_free(self->spare_folder);
    g_mutex_clear(&self->lock);
    if (self->fd >= 0)
        close(self->fd);
}

void tl_arena_unref(TlArena *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

/* Huge pages spare a frame the TLB misses of its scattered look-ups. A small index has few of those, and loads sooner
 * without: a virtual machine hands its free huge pages back to the host, and must wait for each anew. */
static void ask_for_huge_pages(char *chunk, size_t size)
{
    size_t unaligned = -(guintptr)chunk % HUGE_PAGE_SIZE;
    if (size >= unaligned + HUGE_PAGE_SIZE)
        madvise(chunk + unaligned, (size - unaligned) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
}

static int open_nameless_file(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "index-XXXXXX", NULL);
    int fd = g_mkdir_with_parents(folder, 0700) == 0 ? g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600) : -1;
    if (fd >= 0)
        unlink(path);
    return fd;
}

static bool open_file(TlArena *self)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "tracelane", NULL);
    self->fd = open_nameless_file(folder);
    if (self->fd < 0 && self->spare_folder != NULL)
        self->fd = open_nameless_file(self->spare_folder);
    return self->fd >= 0;
}

/* The capture that the index is of may be on the same disk, and matters more. */
static bool leaves_half_of_disk(const TlArena *self, size_t size)
{
    struct statvfs disk;
    return fstatvfs(self->fd, &disk) != 0 || self->file_size + 2 * size <= (uint64_t)disk.f_bavail * disk.f_frsize;
}

/* Returns an errno, or 0. The room is reserved first, since a mapped page that finds the disk full kills the process.
 */
static int map_chunk(TlArena *self, Chunk *chunk)
{
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && self->file_size + chunk->size > file_size.rlim_cur)
        return EFBIG;
    if (self->fd < 0 && !open_file(self))
        return errno;
    if (tl_arena_is_lean(self) && !leaves_half_of_disk(self, chunk->size))
        return ENOSPC;
    int failure;
    while ((failure = posix_fallocate(self->fd, (off_t)self->file_size, (off_t)chunk->size)) == EINTR)
        ;
    if (failure != 0)
        return failure;
    void *data = mmap(NULL, chunk->size, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, (off_t)self->file_size);
    if (data == MAP_FAILED)
        return errno;
    if (tl_arena_is_lean(self)) /* or one fault may map megabytes */
        madvise(data, chunk->size, MADV_RANDOM);
    self->file_size += chunk->size;
    *chunk = (Chunk){ data, chunk->size, true };
    return 0;
}

/* What has been written stays in the file, and comes back when it is read. */
static void let_go_of_old_chunk(const TlArena *self)
{
    const Chunk *old = self->chunks->len >= 2 ? &g_array_index(self->chunks, Chunk, self->chunks->len - 2) : NULL;
    if (old != NULL && old->is_in_file)
        madvise(old->data, old->size, MADV_DONTNEED);
}

static void let_go_of_pages(TlArena *self, long least_faults)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (usage.ru_minflt + usage.ru_majflt - self->n_faults < least_faults)
        return;
    self->n_faults = usage.ru_minflt + usage.ru_majflt;
    for (guint i = 0; i < self->chunks->len; i++) {
        const Chunk *chunk = &g_array_index(self->chunks, Chunk, i);
        if (chunk->is_in_file)
            madvise(chunk->data, chunk->size, MADV_DONTNEED);
    }
}

void tl_arena_note_read(TlArena *self)
{
    if (atomic_fetch_add_explicit(&self->n_reads, 1, memory_order_relaxed) % READS_PER_LOOK == 0)
        let_go_of_pages(self, MOST_LEAN_READ_FAULTS);
}

static bool fits_in_memory(const TlArena *self, size_t size)
{
    if (tl_arena_is_lean(self))
        return self->chunk_size < FIRST_LEAN_FILE_CHUNK_SIZE;
    return bytes_in_memory + size <= tl_memory_get_limit();
}

static void add_chunk(TlArena *self, size_t least_size)
{
    Chunk chunk = { .size = (least_size + self->chunk_size - 1) / self->chunk_size * self->chunk_size };
    if (self->failure == 0 && self->chunk_size >= LEAST_SPILLED_SIZE && !fits_in_memory(self, chunk.size))
        self->failure = map_chunk(self, &chunk);
    self->unpaged_room = chunk.is_in_file && tl_arena_is_lean(self) ? chunk.size : 0;
    if (chunk.data == NULL) {
        chunk.data = g_malloc0(chunk.size);
        bytes_in_memory += chunk.size;
        if (bytes_in_memory > MOST_IN_SMALL_PAGES)
            ask_for_huge_pages(chunk.data, chunk.size);
        else
            self->unpaged_room = chunk.size;
    }
    let_go_of_old_chunk(self);
    g_mutex_lock(&self->lock);
    g_array_append_val(self->chunks, chunk);
    g_mutex_unlock(&self->lock);
    self->next = chunk.data;
    self->room = chunk.size - self->unpaged_room;
    self->chunk_size = MIN(self->chunk_size * 2, LARGEST_CHUNK_SIZE);
}

/* One call costs far less than a fault for each page. Where it fails, the faults do the work. */
static void page_in(TlArena *self, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    char *start = self->next + self->room;
    size_t unaligned = (guintptr)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise(start - unaligned, unaligned + size, MADV_POPULATE_WRITE);
#endif
    self->room += size;
    self->unpaged_room -= size;
}

G_GNUC_NO_INLINE static void make_room(TlArena *self, size_t size)
{
    if (size > self->room + self->unpaged_room)
        add_chunk(self, size);
    if (tl_arena_is_lean(self))
        let_go_of_pages(self, MOST_LEAN_WRITE_FAULTS);
    if (size > self->room)
        page_in(self, MIN(size - self->room + PAGING_STEP, self->unpaged_room));
}

void *tl_arena_alloc(TlArena *self, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > self->room)
        make_room(self, size);
    void *memory = self->next;
    self->next += size;
    self->room -= size;
    return memory;
}

uint64_t tl_arena_get_size(const TlArena *self)
{
    uint64_t size = 0;
    for (guint i = 0; i < self->chunks->len; i++)
        size += g_array_index(self->chunks, Chunk, i).size;
    return size - self->room - self->unpaged_room;
}

const void *tl_arena_map(TlArena *self, int fd, uint64_t size)
{
    void *data = size <= SIZE_MAX ? mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (data == MAP_FAILED)
        return NULL;
    g_array_prepend_vals(self->chunks, &(Chunk){ data, size, true }, 1);
    return data;
}

int tl_arena_get_failure(const TlArena *self)
{
    return self->failure;
}
