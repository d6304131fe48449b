#include "tl-store.h"

#include "tl-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <lzma.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 256 << 10,
    BOOT_ID_SIZE = 40,
};

typedef struct {
    uint64_t inode, size;
    struct timespec modified, changed;
} Stamp;

/* What a head begins with. */
typedef struct {
    uint64_t sum; /* of its name, and of all that follows */
    uint64_t index_sum;
    Stamp index_stamp;
    char boot_id[BOOT_ID_SIZE]; /* in which the index was written; "" once it is surely on the disk */
} Seal;

struct TlStore {
    char *head_name, *index_name;
    int folder_fd, index_fd;
    Seal seal;
    GString *head;     /* with room for the seal */
    GHashTable *texts; /* saving: to their numbers, from 1 */

    /* Saving */
    uint8_t *buffer;
    uint64_t index_size;
    size_t n_buffered;
    bool has_failed, is_committed;

    /* Restoring */
    size_t n_read;
    GPtrArray *numbered_texts;
    TlArena *arena;
    const char *index;
};

static TlStore *create(const char *name, bool is_saving)
{
    TlStore *self = g_new0(TlStore, 1);
    self->head_name = g_strconcat(name, ".head", NULL);
    self->index_name = g_strconcat(name, ".index", NULL);
    self->folder_fd = tl_cache_open_folder(is_saving);
    self->index_fd = -1;
    self->head = g_string_set_size(g_string_new(NULL), sizeof(Seal));
    self->texts = is_saving ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    return self;
}

static Stamp get_stamp(int fd)
{
    struct stat status = { 0 };
    fstat(fd, &status);
    return (Stamp){ status.st_ino, status.st_size, status.st_mtim, status.st_ctim };
}

/* Another program may have begun the same trace, and put its own index in this one's place. */
static bool is_in_place(const TlStore *self)
{
    struct stat status;
    return fstatat(self->folder_fd, self->index_name, &status, 0) == 0 &&
           status.st_ino == get_stamp(self->index_fd).inode;
}

void tl_store_free(TlStore *self)
{
    if (tl_store_is_saving(self) && self->index_fd >= 0 && !self->is_committed && is_in_place(self))
        tl_cache_forget(self->index_name);
    if (self->index_fd >= 0)
        close(self->index_fd);
    if (self->folder_fd >= 0)
        close(self->folder_fd);
    g_free(self->head_name);
    g_free(self->index_name);
    g_string_free(self->head, TRUE);
    g_clear_pointer(&self->texts, g_hash_table_unref);
    g_free(self->buffer);
    g_clear_pointer(&self->numbered_texts, g_ptr_array_unref);
    g_clear_pointer(&self->arena, tl_arena_unref);
    g_free(self);
}

bool tl_store_is_saving(const TlStore *self)
{
    return self->texts != NULL;
}

TlArena *tl_store_get_arena(const TlStore *self)
{
    return self->arena;
}

static uint64_t sum_head(const TlStore *self)
{
    const size_t skipped = sizeof self->seal.sum;
    return lzma_crc64((const uint8_t *)self->head->str + skipped, self->head->len - skipped,
                      lzma_crc64((const uint8_t *)self->head_name, strlen(self->head_name), 0));
}

static void read_boot_id(char id[static BOOT_ID_SIZE])
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/sys/kernel/random/boot_id", &text, NULL, NULL) || text[0] == '\0')
        text = g_uuid_string_random();
    g_strlcpy(id, text, BOOT_ID_SIZE);
}

/* Saving */

static int create_file(const TlStore *self, const char *name)
{
    unlinkat(self->folder_fd, name, 0); /* whoever has mapped the old one keeps it whole */
    return openat(self->folder_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* Past the process's limit on a file's size, a write would end the program. */
static bool write_at(int fd, uint64_t offset, const void *data, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur)
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t n_written = write(fd, (const char *)data + done, size - done);
        if (n_written < 0 && errno != EINTR)
            return false;
        done += MAX(n_written, 0);
    }
    return true;
}

TlStore *tl_store_new_for_saving(const char *name, uint64_t index_size)
{
    g_autoptr(TlStore) self = create(name, true);
    if (self->folder_fd < 0 || !tl_cache_make_room(name, index_size))
        return NULL;
    if (index_size > 0 && (self->index_fd = create_file(self, self->index_name)) < 0)
        return NULL;
    self->buffer = index_size > 0 ? g_malloc(BUFFER_SIZE) : NULL;
    return g_steal_pointer(&self);
}

static void flush(TlStore *self)
{
    size_t size = self->n_buffered;
    self->seal.index_sum = lzma_crc64(self->buffer, size, self->seal.index_sum);
    self->has_failed = self->has_failed || !write_at(self->index_fd, self->index_size - size, self->buffer, size);
    self->n_buffered = 0;
}

uint64_t tl_store_put(TlStore *self, const void *data, size_t size)
{
    for (size_t done = 0, n; done < size; done += n) {
        n = MIN(size - done, BUFFER_SIZE - self->n_buffered);
        memcpy(self->buffer + self->n_buffered, (const char *)data + done, n);
        self->n_buffered += n;
        self->index_size += n;
        if (self->n_buffered == BUFFER_SIZE)
            flush(self);
    }
    return self->index_size - size;
}

uint64_t tl_store_align(TlStore *self)
{
    tl_store_put(self, &(uint64_t){ 0 }, -self->index_size % sizeof(uint64_t));
    return self->index_size;
}

/* Its time is set back, so that even a write within the clock's same tick changes the stamp. */
static void stamp_index(TlStore *self, bool waits_for_disk)
{
    memset(self->seal.boot_id, 0, BOOT_ID_SIZE);
    if (!waits_for_disk || fdatasync(self->index_fd) != 0)
        read_boot_id(self->seal.boot_id);
    struct timespec earlier = { .tv_sec = g_get_real_time() / G_USEC_PER_SEC - 3 };
    futimens(self->index_fd, (struct timespec[]){ earlier, earlier });
    self->seal.index_stamp = get_stamp(self->index_fd);
}

/* One that is cut short fails its checksum, so it needs no renaming. */
static bool write_head(TlStore *self)
{
    memcpy(self->head->str, &self->seal, sizeof self->seal);
    self->seal.sum = sum_head(self);
    memcpy(self->head->str, &self->seal, sizeof self->seal);
    int fd = create_file(self, self->head_name);
    bool is_written = fd >= 0 && write_at(fd, 0, self->head->str, self->head->len);
    if (fd >= 0 && (close(fd) != 0 || !is_written))
        unlinkat(self->folder_fd, self->head_name, 0);
    return is_written;
}

bool tl_store_commit(TlStore *self, bool waits_for_disk)
{
    if (self->index_fd >= 0) {
        tl_store_put(self, &(uint64_t){ 0 }, sizeof(uint64_t)); /* an empty file cannot be mapped */
        flush(self);
        if (self->has_failed || !is_in_place(self))
            return false;
        stamp_index(self, waits_for_disk);
    }
    return self->is_committed = tl_cache_make_room(self->head_name, self->head->len) && write_head(self);
}

/* Restoring */

static int open_file(const TlStore *self, const char *name)
{
    int fd = openat(self->folder_fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid()))
        return fd;
    close(fd);
    return -1;
}

static bool read_head(TlStore *self, int fd)
{
    char piece[16 << 10];
    g_string_truncate(self->head, 0);
    for (ssize_t size; (size = read(fd, piece, sizeof piece)) > 0;)
        g_string_append_len(self->head, piece, size);
    memcpy(&self->seal, self->head->str, MIN(self->head->len, sizeof self->seal));
    return self->head->len >= sizeof self->seal && self->seal.sum == sum_head(self);
}

TlStore *tl_store_new_for_restoring(const char *name)
{
    g_autoptr(TlStore) self = create(name, false);
    int fd = self->folder_fd >= 0 ? open_file(self, self->head_name) : -1;
    if (fd < 0)
        return NULL;
    bool is_whole = read_head(self, fd);
    futimens(fd, NULL); /* the cache goes by when it was last used */
    close(fd);
    self->n_read = sizeof self->seal;
    self->numbered_texts = g_ptr_array_new();
    self->arena = tl_arena_new();
    return is_whole ? g_steal_pointer(&self) : NULL;
}

static bool is_as_stamped(const TlStore *self, const Stamp *stamp)
{
    char boot_id[BOOT_ID_SIZE];
    read_boot_id(boot_id);
    return memcmp(stamp, &self->seal.index_stamp, sizeof *stamp) == 0 &&
           (self->seal.boot_id[0] == '\0' || strcmp(self->seal.boot_id, boot_id) == 0);
}

static bool check_index(TlStore *self, const Stamp *stamp, bool (*keep_going)(void *data, double fraction), void *data)
{
    g_autofree uint8_t *piece = g_malloc(BUFFER_SIZE);
    uint64_t sum = 0, done = 0;
    for (ssize_t size; (size = read(self->index_fd, piece, BUFFER_SIZE)) > 0; done += size) {
        if (!keep_going(data, (double)done / (double)stamp->size))
            return false;
        sum = lzma_crc64(piece, size, sum);
    }
    Stamp after = get_stamp(self->index_fd);
    if (done != stamp->size || sum != self->seal.index_sum || memcmp(&after, stamp, sizeof after) != 0)
        return false;
    stamp_index(self, true);
    write_head(self);
    return true;
}

bool tl_store_map_index(TlStore *self, bool (*keep_going)(void *data, double fraction), void *data)
{
    if ((self->index_fd = open_file(self, self->index_name)) < 0)
        return false;
    Stamp stamp = get_stamp(self->index_fd);
    if (stamp.size != self->seal.index_stamp.size ||
        (!is_as_stamped(self, &stamp) && !check_index(self, &stamp, keep_going, data)))
        return false;
    self->index = tl_arena_map(self->arena, self->index_fd, stamp.size);
    return self->index != NULL;
}

const void *tl_store_get(const TlStore *self, uint64_t offset)
{
    return self->index + offset;
}

/* Both ways */

void tl_store_bytes(TlStore *self, void *data, size_t size)
{
    if (size == 0)
        return;
    if (tl_store_is_saving(self)) {
        g_string_append_len(self->head, data, (gssize)size);
        return;
    }
    g_assert(size <= self->head->len - self->n_read);
    memcpy(data, self->head->str + self->n_read, size);
    self->n_read += size;
}

void *tl_store_items(TlStore *self, const void *pointer_to_items, size_t size)
{
    void **items = (void **)pointer_to_items;
    if (!tl_store_is_saving(self))
        *items = size > 0 ? tl_arena_alloc(self->arena, size) : NULL;
    tl_store_bytes(self, *items, size);
    return *items;
}

void tl_store_text(TlStore *self, const char **text)
{
    bool is_saving = tl_store_is_saving(self);
    struct {
        uint32_t number, size; /* the size is 0 if it has come before */
    } tag = { 0 };
    if (is_saving && *text != NULL && (tag.number = GPOINTER_TO_UINT(g_hash_table_lookup(self->texts, *text))) == 0) {
        tag.number = g_hash_table_size(self->texts) + 1;
        tag.size = strlen(*text) + 1;
        g_hash_table_insert(self->texts, (char *)*text, GUINT_TO_POINTER(tag.number));
    }
    tl_store_bytes(self, &tag, sizeof tag);
    if (tag.size > 0)
        tl_store_items(self, text, tag.size);
    if (is_saving)
        return;
    if (tag.size > 0)
        g_ptr_array_add(self->numbered_texts, (char *)*text);
    *text = tag.number > 0 ? self->numbered_texts->pdata[tag.number - 1] : NULL;
}

void tl_store_array(TlStore *self, GArray **array, size_t item_size, GDestroyNotify clear_item)
{
    guint length = tl_store_is_saving(self) ? (*array)->len : 0;
    tl_store_bytes(self, &length, sizeof length);
    if (!tl_store_is_saving(self)) {
        *array = g_array_set_size(g_array_new(FALSE, FALSE, item_size), length);
        g_array_set_clear_func(*array, clear_item);
    }
    tl_store_bytes(self, (*array)->data, length * item_size);
}
