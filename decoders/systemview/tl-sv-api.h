/* Which of a system's recorded functions are calls that a programmer makes, and in what words. */
#pragma once

#include "tl-sv-systems.h"

/* @name is that of the system's table or of its description file, and must outlive the result. */
TlApiCall tl_sv_api_find(const TlSvSystem *system, uint32_t code, const char *name, TlSvRole role, bool is_return);
