#include "tl-builder.h"
