#include "tl-sv-probe.h"

#include "tl-sv-container.h"
#include "tl-sv-marks.h"

enum {
    LEAST_FREQUENCY_HZ = 1000,
    LEAST_BASE = 0x10000,
    FRAGMENT_HEAD_SIZE = 4096,
    LEAST_PAIRS = 8,
    PACKETS_PER_PAIR = 8,
    N_RECENT = 8,
};

/* Nearly any bytes read as packets. What chance does not give is packets that answer earlier ones. */
typedef struct {
    unsigned n_packets, n_pairs, n_open_interrupts;
    uint32_t calls[N_RECENT], readied[N_RECENT];
    unsigned n_calls, n_readied;
} Run;

static bool take_recent(uint32_t *recent, uint32_t wanted)
{
    for (size_t i = 0; wanted != 0 && i < N_RECENT; i++) {
        if (recent[i] == wanted) {
            recent[i] = 0;
            return true;
        }
    }
    return false;
}

static bool answers(Run *run, const TlSvPacket *packet)
{
    TlCursor payload = tl_sv_packet_get_payload(packet);
    if (packet->code >= TL_SV_FIRST_CALL)
        run->calls[run->n_calls++ % N_RECENT] = packet->code;
    else if (packet->code == TL_SV_READY)
        run->readied[run->n_readied++ % N_RECENT] = packet->first;
    else if (packet->code == TL_SV_ISR_ENTER)
        run->n_open_interrupts++;
    else if (packet->code == TL_SV_END_CALL)
        return take_recent(run->calls, tl_sv_read_number(&payload));
    else if (packet->code == TL_SV_RUN)
        return take_recent(run->readied, packet->first);
    bool is_exit =
        (packet->code == TL_SV_ISR_EXIT || packet->code == TL_SV_ISR_TO_SCHEDULER) && run->n_open_interrupts > 0;
    run->n_open_interrupts -= is_exit;
    return is_exit;
}

/* A walk that starts inside a packet soon falls in step, so no byte is tried twice. */
bool tl_sv_is_fragment(const uint8_t *data, size_t size)
{
    Run run = { 0 };
    for (size_t at = 0; at < size;) {
        TlSvPacket packet;
        if (tl_sv_packet_read(&packet, data + at, size - at, false) != TL_SV_SOUND) {
            run = (Run){ 0 };
            at++;
            continue;
        }
        at += packet.size;
        run.n_packets++;
        run.n_pairs += answers(&run, &packet);
        if (run.n_pairs >= LEAST_PAIRS && run.n_packets <= run.n_pairs * PACKETS_PER_PAIR)
            return true;
    }
    return false;
}

int tl_sv_probe(const TlHead *head)
{
    TlSvHeader header = { 0 };
    if (head->at_start)
        tl_sv_header_read(&header, head->data, head->size, head->at_end);
    if (header.names_systemview)
        return TL_MATCH_SURE;

    /* Small numbers after zeros are what any table has. */
    TlSvMark mark = tl_sv_mark_find_start(head->data, head->size, header.size > 0 ? 0 : TL_SV_N_SYNC_ZEROS);
    if (mark.kind == TL_SV_START_MARK)
        return mark.init.frequency_hz >= LEAST_FREQUENCY_HZ || mark.init.base >= LEAST_BASE ? TL_MATCH_SURE
                                                                                            : TL_MATCH_WEAK;
    size_t end = MIN(head->size, header.size + FRAGMENT_HEAD_SIZE);
    return tl_sv_is_fragment(head->data + header.size, end - header.size) ? TL_MATCH_WEAK : TL_MATCH_NONE;
}
