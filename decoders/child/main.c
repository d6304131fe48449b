/* tracelane-reader MODE ARGUMENT…: reads a trace with a library that might hang or abort, and pipes it to the loader.
 *
 * A mode is a row below, a folder here that holds all code that links the library, and a set of frames that its
 * decoder understands. It never prints for people: it sends codes, and the decoder has the sentences. */
#include "tl-frame-writer.h"

#ifdef TL_HAVE_CTF
#include "ctf/tl-ctf-mode.h"
#endif
#ifdef TL_HAVE_OTF2
#include "otf2/tl-otf2-mode.h"
#endif

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
};

typedef struct {
    const char *name;
    void (*run)(TlFrameWriter *writer, char **arguments); /* there is at least one argument */
} Mode;

static const Mode modes[] = {
#ifdef TL_HAVE_CTF
    { "ctf", tl_ctf_mode_run },
#endif
#ifdef TL_HAVE_OTF2
    { "otf2", tl_otf2_mode_run },
#endif
    { NULL },
};

static void send_frame(TlFrameWriter *writer, unsigned type, const char *text)
{
    tl_frames_begin(&writer->frames, type);
    if (text != NULL)
        tl_frames_put_text(&writer->frames, text);
    tl_frames_end(&writer->frames);
    tl_frame_writer_flush(writer);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("tracelane-reader is a part of Tracelane, which starts it when it is needed.\n", stderr);
        return EXIT_USAGE;
    }

    /* If the parent died before this, then sending HELLO ends the program. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });

    /* What a library prints must not land among the frames. */
    TlFrameWriter writer = { .fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) };
    dup2(STDERR_FILENO, STDOUT_FILENO);
    send_frame(&writer, TL_FRAME_HELLO, TL_FRAME_GREETING);

    const Mode *mode = modes;
    while (mode->name != NULL && strcmp(mode->name, argv[1]) != 0)
        mode++;
    if (mode->name != NULL)
        mode->run(&writer, argv + 2);
    send_frame(&writer, mode->name != NULL ? TL_FRAME_DONE : TL_FRAME_NO_MODE, NULL);
    tl_frames_clear(&writer.frames);
    return 0;
}
