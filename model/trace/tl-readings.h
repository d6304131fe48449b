/* The numbers in the text of a message. */
#pragma once

#include "tl-slice.h"

enum {
    TL_MOST_READINGS = 4,
    TL_LONGEST_READINGS_TEXT = 127, /* bytes */
};

typedef struct {
    double value;
    TlSlice name;  /* the word before it, within the text; may be empty */
    bool is_named; /* it is written as "name=1" or "name: 1" */
} TlReading;

typedef struct {
    TlReading items[TL_MOST_READINGS];
    size_t length;
    char pattern[TL_LONGEST_READINGS_TEXT + 1]; /* the text, with a mark in place of each number */
} TlReadings;

/* Finds the decimal numbers that stand by themselves, or before a unit. Those within "task3", "0x1f" or "10.0.0.1" are
 * plain text. Returns false if there is none, or if the text is too long or has too many to be a measurement. */
bool tl_readings_parse(TlReadings *self, const char *text, size_t size);

/* Whether the text is one number and nothing else. */
bool tl_readings_is_bare(const TlReadings *self);
