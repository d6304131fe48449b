#include "tl-sv-trust.h"

enum {
    N_WITNESSES = 8, /* sound packets, which must follow an unfamiliar one */
    N_SWALLOWED = 4, /* familiar packets inside another, which show that its length is not real */
    LEAST_TEXT_SIZE = 4,
};

void tl_sv_trust_init(TlSvTrust *self, bool has_core_bit)
{
    *self = (TlSvTrust){ has_core_bit, .interrupts = g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL) };
}

void tl_sv_trust_clear(TlSvTrust *self)
{
    g_hash_table_unref(self->interrupts);
    g_hash_table_unref(self->tasks);
}

static inline bool changes_state(uint32_t code)
{
    return code == TL_SV_RUN || code == TL_SV_READY || code == TL_SV_BLOCK;
}

static inline bool is_familiar(const TlSvTrust *self, const TlSvPacket *packet)
{
    if (changes_state(packet->code))
        return g_hash_table_contains(self->tasks, GUINT_TO_POINTER(packet->first));
    if (packet->code == TL_SV_ISR_ENTER)
        return g_hash_table_contains(self->interrupts, GUINT_TO_POINTER(packet->first));
    return self->codes[packet->code];
}

static void learn(TlSvTrust *self, const TlSvPacket *packet)
{
    self->codes[packet->code] = true;
    if (packet->code == TL_SV_ISR_ENTER)
        g_hash_table_add(self->interrupts, GUINT_TO_POINTER(packet->first));
    else if (changes_state(packet->code) || packet->code == TL_SV_CREATE || packet->code == TL_SV_TASK_INFO)
        g_hash_table_add(self->tasks, GUINT_TO_POINTER(packet->first));
}

static inline TlSvRun read_packet(const TlSvTrust *self, TlSvStretch stretch, TlSvPacket *packet)
{
    TlSvSoundness soundness = tl_sv_packet_read(packet, stretch.data, stretch.size, self->has_core_bit);
    if (G_UNLIKELY(soundness == TL_SV_SHORT))
        return stretch.is_closed ? TL_SV_RUN_ENDS : TL_SV_RUN_UNDECIDED;
    return soundness == TL_SV_SOUND ? TL_SV_RUN_HOLDS : TL_SV_RUN_FAILS;
}

static TlSvStretch skip(TlSvStretch stretch, size_t size)
{
    return (TlSvStretch){ stretch.data + size, stretch.size - size, stretch.is_closed };
}

TlSvRun tl_sv_trust_test_run(const TlSvTrust *self, TlSvStretch stretch, unsigned length, bool must_be_familiar)
{
    for (TlSvPacket packet; length > 0; length--, stretch = skip(stretch, packet.size)) {
        TlSvRun run = read_packet(self, stretch, &packet);
        if (run != TL_SV_RUN_HOLDS)
            return run;
        if (must_be_familiar && !is_familiar(self, &packet))
            return TL_SV_RUN_FAILS;
    }
    return TL_SV_RUN_HOLDS;
}

size_t tl_sv_trust_measure_run(const TlSvTrust *self, TlSvStretch stretch, unsigned length)
{
    size_t size = 0;
    for (TlSvPacket packet; length-- > 0 && read_packet(self, skip(stretch, size), &packet) == TL_SV_RUN_HOLDS;)
        size += packet.size;
    return size;
}

static bool swallows_packets(const TlSvTrust *self, const TlSvPacket *packet)
{
    TlSvStretch inside = { packet->bytes, packet->size, true };
    for (size_t at = 1; packet->code >= TL_SV_INIT && at < packet->size; at++)
        if (tl_sv_trust_test_run(self, skip(inside, at), N_SWALLOWED, true) == TL_SV_RUN_HOLDS)
            return true;
    return false;
}

/* Among packets, chance gives no text. So a rare message need not wait for witnesses, which may be long in coming. */
static bool has_plain_text(const TlSvPacket *packet)
{
    TlCursor payload = tl_sv_packet_get_payload(packet);
    TlSlice text =
        packet->code == TL_SV_PRINT || packet->code == TL_SV_DESCRIPTION ? tl_sv_read_string(&payload) : tl_slice("");
    for (size_t i = 0; i < text.size; i++)
        if (!g_ascii_isprint(text.data[i]) && !g_ascii_isspace(text.data[i]))
            return false;
    return text.size >= LEAST_TEXT_SIZE;
}

/* Only zeros or a greeting follow a real `stop`. */
static TlSvRun judge_stop(TlSvStretch rest)
{
    if (rest.size == 0)
        return rest.is_closed ? TL_SV_RUN_HOLDS : TL_SV_RUN_UNDECIDED;
    return rest.data[0] == 0 || rest.data[0] == 'S' ? TL_SV_RUN_HOLDS : TL_SV_RUN_FAILS;
}

/* Zeros or a greeting may end the witnesses early, if a `stop` is the last of them. */
static TlSvRun hear_witnesses(const TlSvTrust *self, TlSvStretch rest)
{
    TlSvPacket packet;
    for (unsigned i = 0; i < N_WITNESSES; i++, rest = skip(rest, packet.size)) {
        TlSvRun run = read_packet(self, rest, &packet);
        if (run != TL_SV_RUN_HOLDS)
            return run == TL_SV_RUN_ENDS ? TL_SV_RUN_HOLDS : run;
        if (packet.code == TL_SV_STOP && (run = judge_stop(skip(rest, packet.size))) != TL_SV_RUN_FAILS)
            return run;
    }
    return TL_SV_RUN_HOLDS;
}

G_GNUC_NO_INLINE static TlSvRun judge_unusual(const TlSvTrust *self, TlSvStretch stretch, const TlSvPacket *packet)
{
    TlSvStretch rest = skip(stretch, packet->size);
    if (packet->code == TL_SV_START)
        return TL_SV_RUN_FAILS;
    if (packet->code == TL_SV_STOP)
        return judge_stop(rest);
    if (is_familiar(self, packet) || has_plain_text(packet))
        return TL_SV_RUN_HOLDS;
    TlSvRun run = hear_witnesses(self, rest);
    return run == TL_SV_RUN_HOLDS && swallows_packets(self, packet) ? TL_SV_RUN_FAILS : run;
}

TlSvRun tl_sv_trust_judge(TlSvTrust *self, TlSvStretch stretch, bool is_vouched_for, TlSvPacket *packet)
{
    TlSvRun run = read_packet(self, stretch, packet);
    if (G_UNLIKELY(run != TL_SV_RUN_HOLDS))
        return run;
    if (G_LIKELY((packet->code < TL_SV_CREATE || packet->code > TL_SV_STOP) && is_familiar(self, packet)))
        return run;
    run = is_vouched_for ? run : judge_unusual(self, stretch, packet);
    if (run == TL_SV_RUN_HOLDS)
        learn(self, packet);
    return run;
}
