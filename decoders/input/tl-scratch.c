#include "tl-scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define PREFIX "tracelane-unpacked-"

enum {
    MOST_OPEN_FOLDERS = 8,
    YOUNG_S = 60, /* a folder that has just been made may not be locked yet */
};

struct TlScratch {
    char *path;
    int fd; /* holds a lock, which tells other processes that the folder is in use */
};

static const int interrupts[] = { SIGINT, SIGTERM, SIGHUP };

static GMutex lock;
static GList *all_folders;
static sem_t interrupted;
static atomic_int interrupt;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* The lock is kept, so a load that misses its files cannot report that before the process ends. */
static void remove_all(void)
{
    g_mutex_lock(&lock);
    for (const GList *each = all_folders; each != NULL; each = each->next)
        remove_tree(((const TlScratch *)each->data)->path);
}

/* A handler may do next to nothing, so it wakes a thread. */
static void on_interrupt(int number)
{
    interrupt = number;
    sem_post(&interrupted);
}

static void *await_interrupt(void *data G_GNUC_UNUSED)
{
    while (sem_wait(&interrupted) != 0) {
    }
    remove_all();
    signal(interrupt, SIG_DFL);
    kill(getpid(), interrupt);
    return NULL;
}

/* A signal that the program ignores or handles is left to it. */
static void replace_handlers(void (*old_handler)(int), void (*new_handler)(int))
{
    for (size_t i = 0; i < G_N_ELEMENTS(interrupts); i++) {
        struct sigaction action;
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler == old_handler)
            sigaction(interrupts[i], &(struct sigaction){ .sa_handler = new_handler, .sa_flags = SA_RESTART }, NULL);
    }
}

static void watch_for_the_end(void)
{
    static GThread *watcher;
    if (watcher == NULL && sem_init(&interrupted, 0, 0) == 0 &&
        (watcher = g_thread_try_new("scratch", await_interrupt, NULL, NULL)) != NULL)
        atexit(remove_all);
    if (watcher != NULL)
        replace_handlers(SIG_DFL, on_interrupt);
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_abandoned(const char *parent)
{
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_str_has_prefix(name, PREFIX) ? g_build_filename(parent, name, NULL) : NULL;
        int fd = path != NULL ? open_folder(path) : -1;
        if (fd < 0)
            continue;
        struct stat status;
        if (fstat(fd, &status) == 0 && status.st_uid == geteuid() && time(NULL) - status.st_mtime > YOUNG_S &&
            flock(fd, LOCK_EX | LOCK_NB) == 0)
            remove_tree(path);
        close(fd);
    }
}

static TlScratch *make_in(const char *parent)
{
    if (parent == NULL || parent[0] == '\0' || g_mkdir_with_parents(parent, 0700) != 0)
        return NULL;
    remove_abandoned(parent);
    g_autofree char *path = g_build_filename(parent, PREFIX "XXXXXX", NULL);
    if (g_mkdtemp(path) == NULL)
        return NULL;
    TlScratch *self = g_new(TlScratch, 1);
    self->fd = open_folder(path);
    self->path = g_steal_pointer(&path);
    if (self->fd >= 0)
        flock(self->fd, LOCK_EX);
    return self;
}

/* /tmp is often a small part of the memory, so it comes last unless the user asks for it. */
TlScratch *tl_scratch_new(void)
{
    g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "tracelane", NULL);
    const char *parents[] = { g_getenv("TMPDIR"), cache, "/var/tmp", "/tmp" };
    g_autoptr(GMutexLocker) locker = tl_scratch_lock();
    watch_for_the_end();
    TlScratch *self = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(parents) && self == NULL; i++)
        self = make_in(parents[i]);
    if (self != NULL)
        all_folders = g_list_prepend(all_folders, self);
    return self;
}

void tl_scratch_free(TlScratch *self)
{
    g_autoptr(GMutexLocker) locker = tl_scratch_lock();
    remove_tree(self->path);
    all_folders = g_list_remove(all_folders, self);
    if (all_folders == NULL)
        replace_handlers(on_interrupt, SIG_DFL);
    if (self->fd >= 0)
        close(self->fd);
    g_free(self->path);
    g_free(self);
}

const char *tl_scratch_get_path(const TlScratch *self)
{
    return self->path;
}

GMutexLocker *tl_scratch_lock(void)
{
    return g_mutex_locker_new(&lock);
}
