/* What each code means: the recorder's own, the system's calls, and those of modules. A type is made when it is first
 * needed, and again if the target has described itself anew. */
#pragma once

#include "tl-sv-catalogs.h"
#include "tl-sv-packet.h"
#include "tl-sv-systems.h"

enum {
    TL_SV_MAX_PARAMETERS = 16,
};

typedef enum {
    TL_SV_UNSIGNED,
    TL_SV_SIGNED,
    TL_SV_HEX,
    TL_SV_FLOAT,
    TL_SV_ADDRESS, /* shrunk, as are the next two */
    TL_SV_TASK,
    TL_SV_OBJECT,
    TL_SV_OWN_ENTITY, /* which the packet's role finds */
    TL_SV_STRING,
    TL_SV_NAMED,
} TlSvParameterKind;

typedef struct {
    TlSvParameterKind kind;
    const TlSvNamedType *names;
} TlSvParameter;

typedef struct {
    uint32_t id; /* the builder's */
    TlSvRole role;
    bool is_from_interrupt;
    bool is_open_ended; /* numbers after its parameters are shown too */
    unsigned n_parameters;
    TlSvParameter parameters[TL_SV_MAX_PARAMETERS];
} TlSvType;

typedef struct TlSvTypes TlSvTypes;

TlSvTypes *tl_sv_types_new(TlDecoding *decoding);
void tl_sv_types_free(TlSvTypes *self);

/* @os names its description file. */
void tl_sv_types_set_system(TlSvTypes *self, const TlSvSystem *system, const char *os);

/* @text is like "M=Radio, 0 Send len=%u, 1 Done". A later one for the same first code may add to it. */
void tl_sv_types_describe_module(TlSvTypes *self, uint32_t first_code, const char *text);

/* The results below are valid until one of the two functions above is called. */
const TlSvType *tl_sv_types_get(TlSvTypes *self, uint32_t code);
const TlSvType *tl_sv_types_get_extended(TlSvTypes *self, uint32_t subcode);

/* Of the `end-call` for @code, without that first number. Its role is that of the call. */
const TlSvType *tl_sv_types_get_return(TlSvTypes *self, uint32_t code);

/* The builder's type for a `sample` of a channel of floats. */
uint32_t tl_sv_types_get_real_sample(TlSvTypes *self);
