/* Asks for the value of one of the loader's options, and reloads the tab with it. A flag needs no question. */
#pragma once

#include "tl-tab.h"

void tl_option_prompt(TlTab *tab, const TlOffer *offer);
