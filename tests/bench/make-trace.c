/* Writes a seeded random schedule of 64 tasks on 4 CPUs to standard output: make-trace psf|btf SWITCHES */
#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    N_CPUS = 4,
    N_TASKS = 64,
    FIRST_HANDLE = 0x20001000,
    NAME_SIZE = 16,
};

static void put_words(const uint32_t *words, size_t n_words)
{
    for (size_t i = 0; i < n_words; i++)
        fwrite_unlocked(&(uint32_t){ GUINT32_TO_LE(words[i]) }, sizeof(uint32_t), 1, stdout);
}

static void put_psf_header(void)
{
    /* Format 14 from FreeRTOS, with a free-running timer of 1 MHz. */
    put_words((uint32_t[]){ 0x50534600, 0x1AA1 << 16 | 14, 0, 0x300 | N_CPUS, 0, 0x0102 << 16 }, 6);
    fputs("FreeRTOS", stdout);
    put_words((uint32_t[]){ 1, 0, 1000000, 0, 1000, 0, 0, N_TASKS, NAME_SIZE, 3 }, 10);
    for (uint32_t task = 0; task < N_TASKS; task++) {
        char name[NAME_SIZE] = { 0 };
        g_snprintf(name, sizeof name, "worker-%u", task);
        put_words((uint32_t[]){ FIRST_HANDLE + 128 * task, 1, 0, 0, 0 }, 5);
        fwrite(name, sizeof name, 1, stdout);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: make-trace psf|btf SWITCHES\n", stderr);
        return 2;
    }
    bool is_psf = strcmp(argv[1], "psf") == 0;
    if (is_psf)
        put_psf_header();
    else
        fputs("#version 2.2.0\n#timeScale us\n", stdout);

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint32_t counters[N_CPUS] = { 0 };
    uint32_t slots[N_CPUS] = { 0 };
    uint64_t time_us = 0;
    for (uint64_t left = g_ascii_strtoull(argv[2], NULL, 10); left > 0; left--) {
        uint32_t cpu = g_rand_int(random) % N_CPUS;
        time_us += g_rand_int_range(random, 2, 24);
        if (!is_psf && counters[cpu] > 0)
            printf("%" PRIu64 ",Core_%u,0,T,worker-%u,0,preempt\n", time_us, cpu, slots[cpu] * N_CPUS + cpu);
        slots[cpu] = (slots[cpu] + g_rand_int_range(random, 1, N_TASKS / N_CPUS)) % (N_TASKS / N_CPUS);
        uint32_t task = slots[cpu] * N_CPUS + cpu;
        uint32_t counter = cpu << 12 | (++counters[cpu] & 0xfff);
        if (is_psf)
            put_words((uint32_t[]){ counter << 16 | 0x2037, (uint32_t)time_us, FIRST_HANDLE + 128 * task, 1 }, 4);
        else
            printf("%" PRIu64 ",Core_%u,0,T,worker-%u,0,resume\n", time_us, cpu, task);
    }
    return fflush(stdout) != 0;
}
