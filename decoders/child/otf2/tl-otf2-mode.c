#include "tl-otf2-mode.h"

#include "tl-otf2-encoder.h"
#include "tl-otf2-sources.h"

#include <stdlib.h>

static void send_about(TlFrameWriter *writer, OTF2_Reader *reader, const TlOtf2Definitions *definitions)
{
    char *creator = NULL;
    uint8_t parts[3] = { 0 };
    OTF2_Reader_GetCreator(reader, &creator);
    OTF2_Reader_GetVersion(reader, &parts[0], &parts[1], &parts[2]);
    g_autofree char *version = g_strdup_printf("%u.%u.%u", parts[0], parts[1], parts[2]);

    TlFrames *out = &writer->frames;
    tl_frames_begin(out, TL_OTF2_FRAME_ABOUT);
    tl_frames_put_text(out, creator != NULL ? creator : "");
    tl_frames_put_text(out, version);
    tl_frames_put_uint(out, definitions->ticks_per_second, 8);
    tl_frames_end(out);
    free(creator);

    for (size_t i = 0; i < definitions->process_names->len; i++) {
        tl_frames_begin(out, TL_OTF2_FRAME_PROCESS);
        tl_frames_put_text(out, definitions->process_names->pdata[i]);
        tl_frames_end(out);
    }
}

static void send_archive(TlFrameWriter *writer, OTF2_Reader *reader, const char *stem, char **numbers)
{
    g_autofree char *path = g_strconcat(stem, ".def", NULL);
    TlOtf2FileFacts file = tl_otf2_examine_file(path, 0);
    g_autoptr(TlOtf2Definitions) definitions =
        file.is_whole ? tl_otf2_definitions_read(reader, file.size, writer) : NULL;
    if (definitions == NULL) {
        tl_otf2_send_problem(writer, TL_OTF2_BAD_DEFINITIONS, 1, "");
        return;
    }
    send_about(writer, reader, definitions);
    uint64_t given_rate = numbers[0] != NULL ? g_ascii_strtoull(*numbers++, NULL, 10) : 0;
    if (definitions->ticks_per_second == 0)
        definitions->ticks_per_second = given_rate;
    tl_otf2_sources_send(reader, definitions, stem, numbers, writer);
}

void tl_otf2_mode_run(TlFrameWriter *writer, char **arguments)
{
    const char *anchor = arguments[0];
    OTF2_Reader *reader = g_str_has_suffix(anchor, ".otf2") ? OTF2_Reader_Open(anchor) : NULL;
    if (reader == NULL) {
        tl_otf2_send_problem(writer, TL_OTF2_BAD_ANCHOR, 1, "");
        return;
    }
    g_autofree char *stem = g_strndup(anchor, strlen(anchor) - strlen(".otf2"));
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    send_archive(writer, reader, stem, arguments + 1);
    tl_frame_writer_flush(writer);
    OTF2_Reader_Close(reader);
}
