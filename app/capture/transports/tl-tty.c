#include "tl-tty.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <grp.h>
#include <libserialport.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    DRAIN_TRIES = 20,
    DRAIN_PAUSE_US = 10000,
    MOST_BAUD_ERROR_PERCENT = 5, /* half a bit in a byte's ten */
};

static char *dup_group_name(const char *device)
{
    struct stat status;
    struct group entry;
    struct group *found = NULL;
    char buffer[16384];
    if (stat(device, &status) == 0)
        getgrgid_r(status.st_gid, &entry, buffer, sizeof buffer, &found);
    return g_strdup(found != NULL ? found->gr_name : "dialout");
}

static bool fail(const char *device, int number, GError **error)
{
    g_autofree char *name = g_filename_display_name(device);
    if (number == EACCES || number == EPERM) {
        g_autofree char *group = dup_group_name(device);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    _("You have no permission to use %s, which belongs to the group “%s”. Join that group with "
                      "“sudo usermod -aG %s $USER”, then log out and in again."),
                    name, group, group);
    } else if (number == EBUSY || number == EAGAIN) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_BUSY,
                    _("%s is in use. Close the serial terminal, debugger or other recording that has it open."), name);
    } else if (number == ENOENT || number == ENODEV || number == ENXIO) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    _("There is no port %s. Plug the board in, or check the name."), name);
    } else if (number == ENOTTY || number == EISDIR) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _("%s is not a serial port."), name);
    } else {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    _("%s could not be set up: %s. Unplug the board and try again."), name, g_strerror(number));
    }
    return false;
}

/* This comes last on both routes: libserialport leaves XON on unless told, and writes CRTSCTS to the wrong field. */
static bool make_raw(int fd, const TlConnectionSettings *settings, bool sets_speed)
{
    struct termios mode;
    if (tcgetattr(fd, &mode) < 0)
        return false;
    cfmakeraw(&mode);
    mode.c_iflag &= ~(IXOFF | IXANY | CRTSCTS);
    mode.c_iflag |= settings->flow == TL_FLOW_CONTROL_SOFTWARE ? IXON | IXOFF : 0;
    mode.c_cflag &= ~(CRTSCTS | CSTOPB);
    mode.c_cflag |= CLOCAL | CREAD | (settings->flow == TL_FLOW_CONTROL_HARDWARE ? CRTSCTS : 0);
    if (sets_speed) /* with no UART behind the port, a rate that termios has no name for is no fault */
        cfsetspeed(&mode, settings->baud);
    return tcsetattr(fd, TCSANOW, &mode) == 0;
}

/* A driver that cannot make a rate takes another and reports success, so the rate is read back. */
static bool check_baud(struct sp_port *port, const char *device, int baud, GError **error)
{
    struct sp_port_config *config = NULL;
    int actual = -1;
    if (sp_new_config(&config) != SP_OK)
        return true;
    if (sp_get_config(port, config) == SP_OK)
        sp_get_config_baudrate(config, &actual);
    sp_free_config(config);
    if (actual <= 0 || ABS((int64_t)actual - baud) * 100 <= (int64_t)baud * MOST_BAUD_ERROR_PERCENT)
        return true;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("%s cannot run at %d baud: its driver chose %d. Choose another rate."), device, baud, actual);
    return false;
}

static bool set_up_port(TlTty *self, const char *device, const TlConnectionSettings *settings, GError **error)
{
    /* The first descriptor stays open meanwhile, or DTR would drop and reset the board a second time. */
    int first_fd = self->base.fd;
    flock(first_fd, LOCK_UN);
    if (sp_open(self->port, SP_MODE_READ_WRITE) != SP_OK) {
        fail(device, errno, error);
        g_clear_pointer(&self->port, sp_free_port);
        return false;
    }
    sp_get_port_handle(self->port, &self->base.fd);
    close(first_fd);
    if (flock(self->base.fd, LOCK_EX | LOCK_NB) < 0)
        return fail(device, errno, error);
    fcntl(self->base.fd, F_SETFD, FD_CLOEXEC);
    ioctl(self->base.fd, TIOCEXCL);

    if (sp_set_flowcontrol(self->port, SP_FLOWCONTROL_NONE) != SP_OK ||
        sp_set_baudrate(self->port, settings->baud) != SP_OK) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, _("%s cannot run at %d baud. Choose another rate."),
                    device, settings->baud);
        return false;
    }
    if (!check_baud(self->port, device, settings->baud, error))
        return false;
    /* Some adapters have no such lines, and work all the same. */
    int lines[2] = { 0 };
    lines[settings->lowers_dtr] |= TIOCM_DTR;
    lines[settings->lowers_rts && settings->flow != TL_FLOW_CONTROL_HARDWARE] |= TIOCM_RTS;
    ioctl(self->base.fd, TIOCMBIS, &lines[false]);
    ioctl(self->base.fd, TIOCMBIC, &lines[true]);
    return true;
}

static bool set_up(TlTty *self, const char *device, const TlConnectionSettings *settings, GError **error)
{
    /* The lock comes before any setting, which would disturb whoever has the port. */
    if (self->base.fd < 0 || !isatty(self->base.fd) || flock(self->base.fd, LOCK_EX | LOCK_NB) < 0)
        return fail(device, errno, error);
    /* sp_open() fails if the driver has no modem lines to report, so such a port takes the plain route. */
    int lines;
    if (ioctl(self->base.fd, TIOCMGET, &lines) < 0 || sp_get_port_by_name(device, &self->port) != SP_OK)
        self->port = NULL;
    if (self->port != NULL && !set_up_port(self, device, settings, error))
        return false;
    return make_raw(self->base.fd, settings, self->port == NULL) || fail(device, errno, error);
}

static void release(TlTty *self)
{
    if (self->port != NULL) {
        ioctl(self->base.fd, TIOCNXCL);
        sp_close(self->port);
        sp_free_port(self->port);
    } else if (self->base.fd >= 0) {
        close(self->base.fd);
    }
    self->port = NULL;
    self->base.fd = -1;
}

bool tl_tty_open(TlTty *self, const char *device, GError **error)
{
    self->base.fd = open(device, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (set_up(self, device, self->base.settings, error))
        return true;
    release(self);
    return false;
}

void tl_tty_close(TlTty *self)
{
    /* The last command should get out, but close() would wait half a minute for a board that holds the line. */
    int n_unsent = 0;
    for (int i = 0; i < DRAIN_TRIES && ioctl(self->base.fd, TIOCOUTQ, &n_unsent) == 0 && n_unsent > 0; i++)
        g_usleep(DRAIN_PAUSE_US);
    if (n_unsent > 0)
        tcflush(self->base.fd, TCOFLUSH);
    release(self);
}

void tl_tty_send(TlConnection *self, const uint8_t *data, size_t size)
{
    ssize_t n_sent G_GNUC_UNUSED = write(self->fd, data, size);
}
