#include "tl-btf-names.h"

#include "tl-arena.h"

enum {
    FIRST_CAPACITY = 1024,
};

typedef struct {
    uint64_t hash;
    TlBtfName *name;
} Slot;

struct TlBtfNames {
    TlArena *arena;
    Slot *slots;     /* at most half are used */
    size_t capacity; /* a power of two */
    uint32_t n_names;
    uint64_t seed; /* random, so that no file can be made to collide */
    GString *joined;
};

TlBtfNames *tl_btf_names_new(void)
{
    TlBtfNames *self = g_new0(TlBtfNames, 1);
    self->arena = tl_arena_new();
    self->capacity = FIRST_CAPACITY;
    self->slots = g_new0(Slot, self->capacity);
    self->seed = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    self->joined = g_string_new(NULL);
    return self;
}

void tl_btf_names_free(TlBtfNames *self)
{
    g_string_free(self->joined, TRUE);
    g_free(self->slots);
    tl_arena_unref(self->arena);
    g_free(self);
}

/* Packs up to eight bytes so that texts of one size differ if their results do. */
static inline uint64_t pack(const char *data, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)data;
    if (size < 4)
        return size == 0 ? 0 : bytes[0] | bytes[size / 2] << 8 | bytes[size - 1] << 16;
    uint32_t first;
    uint32_t last;
    memcpy(&first, bytes, 4);
    memcpy(&last, bytes + size - 4, 4);
    return (uint64_t)last << 32 | first;
}

/* One to one, since the seed is odd. The high bits are the well mixed ones. */
static inline uint64_t mix(const TlBtfNames *self, uint64_t bits)
{
    return (bits ^ bits >> 32) * self->seed;
}

/* The slot of that text, or the free one where it belongs. Up to eight bytes, equal hashes mean equal texts. */
static inline Slot *find_slot(const TlBtfNames *self, uint64_t hash, TlSlice text)
{
    for (size_t i = mix(self, hash) >> 32;; i++) {
        Slot *slot = &self->slots[i & (self->capacity - 1)];
        if (slot->name == NULL || (slot->hash == hash && slot->name->text.size == text.size &&
                                   (text.size <= 8 || memcmp(slot->name->text.data, text.data, text.size) == 0)))
            return slot;
    }
}

static void grow(TlBtfNames *self)
{
    g_autofree Slot *old = self->slots;
    size_t n_old = self->capacity;
    self->capacity *= 2;
    self->slots = g_new0(Slot, self->capacity);
    for (size_t i = 0; i < n_old; i++)
        if (old[i].name != NULL)
            *find_slot(self, old[i].hash, old[i].name->text) = old[i];
}

G_GNUC_NO_INLINE static TlBtfName *add(TlBtfNames *self, uint64_t hash, TlSlice text)
{
    TlBtfName *name = tl_arena_alloc(self->arena, sizeof *name + text.size + 1);
    name->text = (TlSlice){ memcpy(name + 1, text.data, text.size), text.size };
    name->index = self->n_names++;
    if (self->n_names > self->capacity / 2)
        grow(self);
    *find_slot(self, hash, text) = (Slot){ hash, name };
    return name;
}

static inline TlBtfName *get(TlBtfNames *self, uint64_t hash, TlSlice text)
{
    TlBtfName *name = find_slot(self, hash, text)->name;
    return name != NULL ? name : add(self, hash, text);
}

/* Not inlined, so that the path for short names need not save the registers that this uses. */
G_GNUC_NO_INLINE static TlBtfName *get_long(TlBtfNames *self, TlSlice text)
{
    uint64_t hash = text.size * self->seed;
    for (size_t i = 0; i + 8 < text.size; i += 8)
        hash = mix(self, mix(self, hash ^ tl_load_word(text.data + i)));
    return get(self, hash ^ tl_load_word(text.data + text.size - 8), text);
}

TlBtfName *tl_btf_names_get(TlBtfNames *self, TlSlice text)
{
    return text.size <= 8 ? get(self, pack(text.data, text.size), text) : get_long(self, text);
}

TlBtfName *tl_btf_names_get_joined(TlBtfNames *self, const char *prefix, TlSlice text)
{
    GString *joined = g_string_append_len(g_string_assign(self->joined, prefix), text.data, (gssize)text.size);
    return tl_btf_names_get(self, (TlSlice){ joined->str, joined->len });
}
