#include "tl-ctf-file.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

int tl_ctf_open_file(const char *path, uint64_t *size)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return -1;
    *size = status.st_size;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

size_t tl_ctf_read_start(const char *path, void *buffer, size_t size)
{
    uint64_t file_size = 0;
    int fd = tl_ctf_open_file(path, &file_size);
    if (fd < 0)
        return 0;
    ssize_t n_read = read(fd, buffer, size);
    close(fd);
    return MAX(n_read, 0);
}
