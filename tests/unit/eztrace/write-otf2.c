/* Writes OTF2 archives for the tests, as FOLDER/traces.otf2.
 *
 *     write-otf2 FOLDER corners
 *     write-otf2 FOLDER paused
 *     write-otf2 FOLDER scaled
 *     write-otf2 FOLDER ring RANKS ROUNDS CHUNK_KIB SKEW_NS
 *
 * In a ring, round n begins at n µs. Each rank sends to the next at +100 ns and receives at +500 ns, with no barrier.
 * Rank r’s clock is r × SKEW_NS ahead. */
#include <glib.h>
#include <otf2/otf2.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORLD,
    REVERSED,
    SELF,
};

enum {
    MAIN,
    SEND,
    RECEIVE,
    BARRIER,
    MAIN_AGAIN,
};

typedef struct {
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *definitions;
    OTF2_StringRef n_strings;
} Writer;

static OTF2_FlushType always_flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                                   OTF2_LocationRef location G_GNUC_UNUSED, void *caller G_GNUC_UNUSED,
                                   bool is_final G_GNUC_UNUSED)
{
    return OTF2_FLUSH;
}

static OTF2_StringRef add_string(Writer *self, const char *text)
{
    OTF2_GlobalDefWriter_WriteString(self->definitions, self->n_strings, text);
    return self->n_strings++;
}

static void define_ranks(Writer *self, uint32_t n_ranks)
{
    g_autofree uint64_t *ranks = g_new(uint64_t, n_ranks);
    g_autofree uint64_t *reversed = g_new(uint64_t, n_ranks);
    OTF2_StringRef thread = add_string(self, "Main");
    for (uint32_t rank = 0; rank < n_ranks; rank++) {
        g_autofree char *name = g_strdup_printf("Rank %u", rank);
        OTF2_GlobalDefWriter_WriteLocationGroup(self->definitions, rank, add_string(self, name),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(self->definitions, rank, thread, OTF2_LOCATION_TYPE_CPU_THREAD, 0, rank);
        ranks[rank] = reversed[n_ranks - 1 - rank] = rank;
    }

    OTF2_StringRef name = add_string(self, "Ranks");
    const struct {
        OTF2_GroupType type;
        const uint64_t *members;
    } groups[] = {
        [WORLD] = { OTF2_GROUP_TYPE_COMM_GROUP, ranks },
        [REVERSED] = { OTF2_GROUP_TYPE_COMM_GROUP, reversed },
        [SELF] = { OTF2_GROUP_TYPE_COMM_SELF, NULL },
        { OTF2_GROUP_TYPE_COMM_LOCATIONS, ranks },
    };
    for (uint32_t ref = 0; ref < G_N_ELEMENTS(groups); ref++)
        OTF2_GlobalDefWriter_WriteGroup(self->definitions, ref, name, groups[ref].type, OTF2_PARADIGM_MPI, 0,
                                        groups[ref].members != NULL ? n_ranks : 0, groups[ref].members);
    for (uint32_t ref = WORLD; ref <= SELF; ref++)
        OTF2_GlobalDefWriter_WriteComm(self->definitions, ref, name, ref, OTF2_UNDEFINED_COMM, 0);
}

static void define(Writer *self, uint32_t n_ranks, uint64_t ticks_per_second)
{
    static const char *const regions[] = { "main", "MPI_Send", "MPI_Recv", "!$omp barrier", "main" };
    self->definitions = OTF2_Archive_GetGlobalDefWriter(self->archive);
    OTF2_GlobalDefWriter_WriteClockProperties(self->definitions, ticks_per_second, 0, 0, OTF2_UNDEFINED_TIMESTAMP);
    OTF2_StringRef blank = add_string(self, "");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(self->definitions, 0, blank, blank, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t ref = 0; ref < G_N_ELEMENTS(regions); ref++)
        OTF2_GlobalDefWriter_WriteRegion(self->definitions, ref, add_string(self, regions[ref]), blank, blank,
                                         ref == BARRIER ? OTF2_REGION_ROLE_BARRIER : OTF2_REGION_ROLE_FUNCTION,
                                         OTF2_PARADIGM_USER, 0, blank, 0, 0);
    define_ranks(self, n_ranks);

    const OTF2_MetricMemberRef members[] = { 0, 1 };
    for (uint32_t ref = 0; ref < G_N_ELEMENTS(members); ref++)
        OTF2_GlobalDefWriter_WriteMetricMember(
            self->definitions, ref, add_string(self, ref == 0 ? "Power" : "Balance"), blank, OTF2_METRIC_TYPE_USER,
            OTF2_METRIC_ABSOLUTE_POINT, ref == 0 ? OTF2_TYPE_DOUBLE : OTF2_TYPE_INT64, OTF2_BASE_DECIMAL, 0, blank);
    OTF2_GlobalDefWriter_WriteMetricClass(self->definitions, 0, 2, members, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
    OTF2_GlobalDefWriter_WriteMetricInstance(self->definitions, 1, 0, 0, OTF2_SCOPE_LOCATION, 0);
}

static void write_ring(Writer *self, uint32_t n_ranks, uint64_t n_rounds, uint64_t skew_ns)
{
    for (uint32_t rank = 0; rank < n_ranks; rank++) {
        OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(self->archive, rank);
        for (uint64_t round = 0; round < n_rounds; round++) {
            uint64_t time_ns = round * 1000 + rank * skew_ns;
            OTF2_EvtWriter_Enter(events, NULL, time_ns, SEND);
            OTF2_EvtWriter_MpiSend(events, NULL, time_ns + 100, (rank + 1) % n_ranks, WORLD, 7, round);
            OTF2_EvtWriter_Leave(events, NULL, time_ns + 200, SEND);
            OTF2_EvtWriter_Enter(events, NULL, time_ns + 300, RECEIVE);
            OTF2_EvtWriter_MpiRecv(events, NULL, time_ns + 500, (rank + n_ranks - 1) % n_ranks, WORLD, 7, round);
            OTF2_EvtWriter_Leave(events, NULL, time_ns + 600, RECEIVE);
            OTF2_EvtWriter_Enter(events, NULL, time_ns + 700, MAIN);
            OTF2_EvtWriter_Leave(events, NULL, time_ns + 900, MAIN);
        }
        OTF2_Archive_CloseEvtWriter(self->archive, events);
    }
    define(self, n_ranks, 1000000000);
}

/* Two ranks, and a tick is 10/3 ns. */
static void write_corners(Writer *self)
{
    const OTF2_Type types[] = { OTF2_TYPE_DOUBLE, OTF2_TYPE_INT64 };
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(self->archive, 0);
    OTF2_EvtWriter_Enter(events, NULL, 1, MAIN);
    OTF2_EvtWriter_MpiSend(events, NULL, 30, 0, REVERSED, 5, 100);
    OTF2_EvtWriter_MpiIsend(events, NULL, 33, 0, REVERSED, 5, 200, 1);
    OTF2_EvtWriter_MpiSend(events, NULL, 36, 0, SELF, 6, 300);
    OTF2_EvtWriter_MpiRecv(events, NULL, 39, 0, SELF, 6, 300);
    OTF2_EvtWriter_Metric(events, NULL, 42, 0, 2, types, (OTF2_MetricValue[]){ { .floating_point = 2.5 }, { 4 } });
    OTF2_EvtWriter_Metric(events, NULL, 45, 1, 2, types, (OTF2_MetricValue[]){ { .floating_point = 1.5 }, { -3 } });
    OTF2_EvtWriter_Enter(events, NULL, 60, BARRIER);
    OTF2_EvtWriter_Leave(events, NULL, 90, MAIN_AGAIN);
    OTF2_EvtWriter_ThreadAcquireLock(events, NULL, 120, OTF2_PARADIGM_PTHREAD, 9, 0);
    OTF2_EvtWriter_ThreadAcquireLock(events, NULL, 120, OTF2_PARADIGM_OPENMP, 9, 0);
    OTF2_Archive_CloseEvtWriter(self->archive, events);

    /* The receive that is posted first completes last. */
    events = OTF2_Archive_GetEvtWriter(self->archive, 1);
    OTF2_EvtWriter_MpiIrecvRequest(events, NULL, 3, 1);
    OTF2_EvtWriter_MpiIrecvRequest(events, NULL, 6, 2);
    OTF2_EvtWriter_RmaRequestLock(events, NULL, 9, 0, OTF2_UNDEFINED_UINT32, 0, OTF2_LOCK_SHARED);
    OTF2_EvtWriter_MpiIrecv(events, NULL, 60, 1, REVERSED, 5, 200, 2);
    OTF2_EvtWriter_MpiIrecv(events, NULL, 63, 1, REVERSED, 5, 100, 1);
    OTF2_EvtWriter_ThreadEnd(events, NULL, 63, WORLD, OTF2_UNDEFINED_UINT64);
    OTF2_Archive_CloseEvtWriter(self->archive, events);
    define(self, 2, 300000000);
}

/* One rank, whose clock has no stated rate, switches its recording off and on. */
static void write_paused(Writer *self)
{
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(self->archive, 0);
    OTF2_EvtWriter_Enter(events, NULL, 0, MAIN);
    OTF2_EvtWriter_MeasurementOnOff(events, NULL, 10, OTF2_MEASUREMENT_OFF);
    OTF2_EvtWriter_MeasurementOnOff(events, NULL, 20, OTF2_MEASUREMENT_ON);
    OTF2_EvtWriter_Leave(events, NULL, 30, MAIN);
    OTF2_Archive_CloseEvtWriter(self->archive, events);
    define(self, 1, 0);
}

/* Metrics in milliwatts and in KiB. */
static void write_scaled(Writer *self)
{
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(self->archive, 0);
    OTF2_EvtWriter_Metric(events, NULL, 1, 2, 2, (OTF2_Type[]){ OTF2_TYPE_INT64, OTF2_TYPE_UINT64 },
                          (OTF2_MetricValue[]){ { -1234 }, { 3 } });
    OTF2_Archive_CloseEvtWriter(self->archive, events);
    define(self, 1, 1000);
    OTF2_GlobalDefWriter_WriteMetricMember(self->definitions, 2, add_string(self, "Watts"), 0, OTF2_METRIC_TYPE_USER,
                                           OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_INT64, OTF2_BASE_DECIMAL, -3, 0);
    OTF2_GlobalDefWriter_WriteMetricMember(self->definitions, 3, add_string(self, "Bytes"), 0, OTF2_METRIC_TYPE_USER,
                                           OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_UINT64, OTF2_BASE_BINARY, 10, 0);
    OTF2_GlobalDefWriter_WriteMetricClass(self->definitions, 2, 2, (OTF2_MetricMemberRef[]){ 2, 3 },
                                          OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
}

int main(int argc, char **argv)
{
    static const OTF2_FlushCallbacks flush = { always_flush, NULL };
    bool is_ring = argc == 7 && strcmp(argv[2], "ring") == 0;
    bool is_paused = argc == 3 && strcmp(argv[2], "paused") == 0;
    bool is_scaled = argc == 3 && strcmp(argv[2], "scaled") == 0;
    if (!is_ring && !is_paused && !is_scaled && (argc != 3 || strcmp(argv[2], "corners") != 0))
        return EXIT_FAILURE;

    uint64_t chunk_size = is_ring ? strtoull(argv[5], NULL, 10) << 10 : OTF2_CHUNK_SIZE_MIN;
    Writer writer = { OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, chunk_size, OTF2_CHUNK_SIZE_MIN,
                                        OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE) };
    OTF2_Archive_SetFlushCallbacks(writer.archive, &flush, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(writer.archive);
    OTF2_Archive_OpenEvtFiles(writer.archive);
    if (is_ring)
        write_ring(&writer, strtoul(argv[3], NULL, 10), strtoull(argv[4], NULL, 10), strtoull(argv[6], NULL, 10));
    else if (is_paused)
        write_paused(&writer);
    else if (is_scaled)
        write_scaled(&writer);
    else
        write_corners(&writer);
    OTF2_Archive_CloseEvtFiles(writer.archive);
    return OTF2_Archive_Close(writer.archive) == OTF2_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
