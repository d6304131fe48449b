/* Queues that were too full to take an item. */
#pragma once

#include "tl-finder.h"

void tl_find_full_queue(TlFinder *self, TlEntityId queue);
