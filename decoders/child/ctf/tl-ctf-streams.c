#include "tl-ctf-streams.h"

#include "tl-builder.h"
#include "tl-ctf-encoder.h"
#include "tl-ctf-values.h"
#include "tl-heap.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    MESSAGES_PER_REPORT = 512,
    ZERO_TAIL_SIZE = 32, /* more than the padding of a name, which can end an event */
};

typedef struct {
    TlRange range;
    uint64_t count;
    bool is_packets;
} Loss;

typedef struct {
    bt_message_iterator *iterator;
    bt_message_array_const batch;
    uint64_t batch_size, n_taken;
    uint64_t messages_left; /* one for each bit: the library finds events of no size without end */
    char *path;
    uint32_t cpu;             /* of the current packet */
    int64_t start_ns, end_ns; /* of what has been read */
    GArray *losses; /* held until the next packet, since a stream’s first loss comes before its CPU is known */
    bool is_over, is_damaged;

    const bt_message *message; /* the next event */
    TlCtfEvent event;
} Stream;

typedef struct {
    TlFrameWriter *writer;
    TlCtfEncoder *encoder;
    TlRange range;
    int64_t time_ns;
    uint64_t n_messages;
    bool lacks_clock;
} Reader;

/* Only the wording tells this error from others, and version 2.1 changed it. */
static bool is_about_class_0(const bt_error *error)
{
    if (error == NULL || bt_error_get_cause_count(error) == 0)
        return false;
    const char *message = bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0));
    return strstr(message, "event-class-id=0,") != NULL || strstr(message, "record class exists with ID 0 ") != NULL;
}

/* A dump of a buffer in RAM ends in zeros. The library takes them for an event of class 0, which does not exist. */
static bool is_end_of_dump(const Stream *stream, const bt_error *error)
{
    static const uint8_t zeros[ZERO_TAIL_SIZE];
    if (!is_about_class_0(error))
        return false;
    uint8_t tail[ZERO_TAIL_SIZE];
    int fd = open(stream->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool has_tail = lseek(fd, -ZERO_TAIL_SIZE, SEEK_END) >= 0 && read(fd, tail, sizeof tail) == sizeof tail;
    close(fd);
    return has_tail && memcmp(tail, zeros, sizeof tail) == 0;
}

static void fail(Stream *stream)
{
    const bt_error *error = bt_current_thread_take_error();
    stream->is_over = true;
    stream->is_damaged = !is_end_of_dump(stream, error);
    if (error != NULL)
        bt_error_release(error);
}

static bool read_time(Stream *stream, const bt_clock_snapshot *snapshot, int64_t *time_ns)
{
    if (bt_clock_snapshot_get_ns_from_origin(snapshot, time_ns) == BT_CLOCK_SNAPSHOT_GET_NS_FROM_ORIGIN_STATUS_OK)
        return true;
    fail(stream);
    return false;
}

static void send_losses(Reader *self, Stream *stream)
{
    TlFrames *out = &self->writer->frames;
    for (size_t i = 0; i < stream->losses->len; i++) {
        const Loss *loss = &g_array_index(stream->losses, Loss, i);
        tl_frames_begin(out, TL_CTF_FRAME_LOSS);
        tl_frames_put_uint(out, stream->cpu, 4);
        tl_frames_put_uint(out, loss->range.start_ns, 8);
        tl_frames_put_uint(out, loss->range.end_ns, 8);
        tl_frames_put_uint(out, loss->count, 8);
        tl_frames_put_uint(out, loss->is_packets, 1);
        tl_frames_end(out);
    }
    g_array_set_size(stream->losses, 0);
}

static void begin_stream(Reader *self, Stream *stream, const bt_stream *source)
{
    if (bt_stream_get_name(source) != NULL) {
        g_free(stream->path);
        stream->path = g_strdup(bt_stream_get_name(source));
    }
    if (bt_stream_class_borrow_default_clock_class_const(bt_stream_borrow_class_const(source)) != NULL)
        stream->event.trace = tl_ctf_encoder_add_trace(self->encoder, source);
    else
        self->lacks_clock = stream->is_over = true;
}

static void begin_packet(Reader *self, Stream *stream, const bt_message *message)
{
    const bt_packet *packet = bt_message_packet_beginning_borrow_packet_const(message);
    const bt_stream_class *class = bt_stream_borrow_class_const(bt_packet_borrow_stream_const(packet));
    if (stream->start_ns == TL_TIME_MIN && bt_stream_class_packets_have_beginning_default_clock_snapshot(class))
        read_time(stream, bt_message_packet_beginning_borrow_default_clock_snapshot_const(message), &stream->start_ns);
    const bt_field *context = bt_packet_borrow_context_field_const(packet);
    const bt_field *field =
        context != NULL ? bt_field_structure_borrow_member_field_by_name_const(context, "cpu_id") : NULL;
    uint32_t cpu = field != NULL ? tl_ctf_value_get_cpu(field) : TL_CTF_NO_CPU;
    if (cpu != stream->cpu && cpu != TL_CTF_NO_CPU) {
        tl_frames_begin(&self->writer->frames, TL_CTF_FRAME_CPU);
        tl_frames_put_uint(&self->writer->frames, cpu, 4);
        tl_frames_end(&self->writer->frames);
        stream->cpu = cpu;
    }
    send_losses(self, stream);
}

static void end_packet(Stream *stream, const bt_message *message)
{
    const bt_stream *source = bt_packet_borrow_stream_const(bt_message_packet_end_borrow_packet_const(message));
    if (bt_stream_class_packets_have_end_default_clock_snapshot(bt_stream_borrow_class_const(source)))
        read_time(stream, bt_message_packet_end_borrow_default_clock_snapshot_const(message), &stream->end_ns);
}

static void hold_lost_events(Stream *stream, const bt_message *message)
{
    Loss loss = { { stream->end_ns, stream->end_ns } };
    const bt_stream *source = bt_message_discarded_events_borrow_stream_const(message);
    if (bt_stream_class_discarded_events_have_default_clock_snapshots(bt_stream_borrow_class_const(source)) &&
        read_time(stream, bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(message),
                  &loss.range.start_ns))
        read_time(stream, bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message),
                  &loss.range.end_ns);
    if (bt_message_discarded_events_get_count(message, &loss.count) != BT_PROPERTY_AVAILABILITY_AVAILABLE)
        loss.count = 0;
    g_array_append_val(stream->losses, loss);
}

static void hold_lost_packets(Stream *stream, const bt_message *message)
{
    Loss loss = { { stream->end_ns, stream->end_ns }, .is_packets = true };
    const bt_stream *source = bt_message_discarded_packets_borrow_stream_const(message);
    if (bt_stream_class_discarded_packets_have_default_clock_snapshots(bt_stream_borrow_class_const(source)) &&
        read_time(stream, bt_message_discarded_packets_borrow_beginning_default_clock_snapshot_const(message),
                  &loss.range.start_ns))
        read_time(stream, bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(message),
                  &loss.range.end_ns);
    g_array_append_val(stream->losses, loss);
}

static bool hold_event(Reader *self, Stream *stream, const bt_message *message)
{
    TlCtfEvent *event = &stream->event;
    if (!read_time(stream, bt_message_event_borrow_default_clock_snapshot_const(message), &event->time_ns))
        return false;
    stream->end_ns = event->time_ns;
    event->source = bt_message_event_borrow_event_const(message);
    event->cpu = stream->cpu != TL_CTF_NO_CPU ? stream->cpu : 0;
    tl_ctf_encoder_prepare(self->encoder, event);
    return true;
}

/* Returns whether the message is an event. */
static bool take_message(Reader *self, Stream *stream, const bt_message *message)
{
    bt_message_type type = bt_message_get_type(message);
    if (type == BT_MESSAGE_TYPE_EVENT)
        return hold_event(self, stream, message);
    if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING)
        begin_stream(self, stream, bt_message_stream_beginning_borrow_stream_const(message));
    else if (type == BT_MESSAGE_TYPE_PACKET_BEGINNING)
        begin_packet(self, stream, message);
    else if (type == BT_MESSAGE_TYPE_PACKET_END)
        end_packet(stream, message);
    else if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS)
        hold_lost_events(stream, message);
    else if (type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
        hold_lost_packets(stream, message);
    return false;
}

static void read_batch(Stream *stream)
{
    bt_message_iterator_next_status status =
        bt_message_iterator_next(stream->iterator, &stream->batch, &stream->batch_size);
    stream->n_taken = 0;
    if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
        stream->batch_size = 0;
    stream->messages_left -= MIN(stream->messages_left, stream->batch_size);
    if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
        stream->is_over = true;
    else if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK || stream->messages_left == 0)
        fail(stream);
}

static void end_stream(Reader *self, Stream *stream)
{
    TlFrames *out = &self->writer->frames;
    send_losses(self, stream);
    tl_frames_begin(out, TL_CTF_FRAME_STREAM_END);
    tl_frames_put_uint(out, stream->event.trace, 4);
    tl_frames_put_uint(out, stream->cpu, 4);
    tl_frames_put_uint(out, stream->start_ns, 8);
    tl_frames_put_uint(out, stream->end_ns, 8);
    tl_frames_put_uint(out, stream->is_damaged, 1);
    tl_frames_put_text(out, stream->path);
    tl_frames_end(out);
}

static void report(const Reader *self)
{
    double length_ns = (double)tl_range_length(self->range);
    double done_ns = MAX((double)self->time_ns - (double)self->range.start_ns, 0);
    tl_frame_writer_keep_going(self->writer, length_ns > 0 ? done_ns / length_ns : -1);
}

/* Moves to the stream’s next event. Returns false at its end. */
static bool advance(Reader *self, Stream *stream)
{
    while (!stream->is_over) {
        if (stream->n_taken == stream->batch_size) {
            read_batch(stream);
            continue;
        }
        if (++self->n_messages % MESSAGES_PER_REPORT == 0)
            report(self);
        bt_message_put_ref(stream->message);
        stream->message = stream->batch[stream->n_taken++];
        if (take_message(self, stream, stream->message))
            return true;
    }
    end_stream(self, stream);
    return false;
}

static void open_stream(Stream *stream, bt_self_component_sink *sink, const TlCtfSources *sources, size_t index)
{
    const bt_port_output *port = sources->ports->pdata[index];
    *stream = (Stream){ .cpu = TL_CTF_NO_CPU, .start_ns = TL_TIME_MIN, .end_ns = TL_TIME_MIN };
    stream->messages_left = sources->size * 8;
    stream->losses = g_array_new(FALSE, FALSE, sizeof(Loss));
    stream->path = g_strdup(bt_port_get_name(bt_port_output_as_port_const(port))); /* until the stream gives its own */
    if (bt_message_iterator_create_from_sink_component(
            sink, bt_self_component_sink_borrow_input_port_by_index(sink, index), &stream->iterator) !=
        BT_MESSAGE_ITERATOR_CREATE_FROM_SINK_COMPONENT_STATUS_OK)
        fail(stream);
}

/* Events of one instant go in the order of their CPUs, so the id is made of the CPU and then the stream’s index. */
static TlHeapItem make_item(const Stream *streams, size_t n_streams, size_t index)
{
    const TlCtfEvent *event = &streams[index].event;
    return (TlHeapItem){ event->time_ns, MIN(event->cpu, TL_MAX_CPUS) * n_streams + index };
}

void tl_ctf_streams_send(bt_self_component_sink *sink, const TlCtfSources *sources, TlFrameWriter *writer)
{
    size_t n_streams = sources->ports->len;
    g_autofree Stream *streams = g_new(Stream, n_streams);
    g_autoptr(TlCtfEncoder) encoder = tl_ctf_encoder_new(&writer->frames);
    g_auto(TlHeap) heap = { 0 };
    Reader reader = { writer, encoder, sources->range, TL_TIME_MIN };
    for (size_t i = 0; i < n_streams; i++) {
        open_stream(&streams[i], sink, sources, i);
        if (advance(&reader, &streams[i]))
            tl_heap_add(&heap, make_item(streams, n_streams, i));
    }
    if (reader.lacks_clock)
        tl_ctf_send_refusal(&writer->frames, TL_CTF_NO_CLOCK);

    while (!reader.lacks_clock && n_streams > 0 && heap.length > 0) {
        size_t first = heap.items[0].id % n_streams;
        reader.time_ns = streams[first].event.time_ns;
        tl_ctf_encoder_send(encoder, &streams[first].event);
        if (advance(&reader, &streams[first]))
            tl_heap_replace_first(&heap, make_item(streams, n_streams, first));
        else
            tl_heap_remove_first(&heap);
    }
    for (size_t i = 0; i < n_streams; i++) {
        g_free(streams[i].path);
        g_array_unref(streams[i].losses);
    }
}
