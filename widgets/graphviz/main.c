/* tracelane-layout: reads a graph in the DOT language, and prints its layout in Graphviz's "plain" format.
 *
 * The library cannot be cancelled, has global state, changes the locale and may abort. In a program of its own it can
 * be given a time limit, and no other command has to load it. */
#include <gvc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TIME_LIMIT_S = 5,
};

int main(void)
{
    alarm(TIME_LIMIT_S);
    GVC_t *context = gvContext();
    Agraph_t *graph = agread(stdin, NULL);
    int is_done = graph != NULL && gvLayout(context, graph, "dot") == 0 &&
                  gvRender(context, graph, "plain", stdout) == 0 && fflush(stdout) == 0;
    _exit(is_done ? EXIT_SUCCESS : EXIT_FAILURE); /* the library cannot free all that it holds */
}
