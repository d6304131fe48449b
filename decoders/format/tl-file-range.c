#include "tl-file-range.h"

#include "tl-inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

GBytes *tl_file_read_range(const char *path, uint64_t offset, size_t size)
{
    bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    void *data = g_malloc(MAX(size, 1));
    ssize_t n_read = fd >= 0 ? pread(fd, data, size, (off_t)offset) : 0;
    if (is_file && (fd >= 0 ? n_read < 0 : errno != EACCES))
        tl_inputs_note_mishap();
    if (fd >= 0)
        close(fd);
    return g_bytes_new_take(data, MAX(n_read, 0));
}
