/* The truth in the terms of docs/timing.md, with what it is fair to ask of one recording. Each allowance is noted where
 * it is made. */
#pragma once

#include "tl-recording.h"
#include "tl-samples.h"

typedef struct {
    TlMetric metric;
    TlRange range;
    int64_t low, high; /* the value. They differ only where the definitions leave a choice */
    int64_t seen;      /* how much of it lies within the recorded time, and so counts against a pass */
    bool is_finished;  /* else the value is what it had come to when the world ended */
    bool is_plain;     /* an intact recording that holds its start shows all of `seen` */
    bool is_blameless; /* it may be shown, but breaks no rule */
} TlTrueMeasure;

enum {
    MOST_READINGS = 2,
};

/* A recording may allow two readings of a task's jobs. The first is what happened. */
typedef struct {
    const TlActor *actor;
    TlEntityKind kind;
    GArray *readings[MOST_READINGS]; /* TlTrueMeasure */
    int n_readings;
} TlTrueSubject;

typedef struct {
    const TlRecording *recording;
    TlTrueSubject subjects[MOST_TASKS + MOST_INTERRUPTS];
    int n_subjects;
    int64_t known_ns; /* from when on every CPU has told who has it */
} TlTruth;

void tl_truth_init(TlTruth *self, const TlRecording *recording);
void tl_truth_clear(TlTruth *self);

/* The time that counts as the actor's own, as far as the recording can tell. */
int64_t tl_truth_get_busy(const TlTruth *self, const TlTrueSubject *subject, TlRange range);

/* Whether the recording has lost nothing but its two ends. */
bool tl_truth_is_intact(const TlTruth *self);

/* Whether an intact recording must show all of `seen`; and whether it must give a sample. */
bool tl_true_measure_is_evident(const TlTrueMeasure *self, const TlRecording *recording);
bool tl_true_measure_is_whole(const TlTrueMeasure *self, const TlRecording *recording);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlTruth, tl_truth_clear)
