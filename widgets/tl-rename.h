/* The action "rename": asks for a new name for the selected task or object. */
#pragma once

#include <gio/gio.h>

void tl_rename_activate(GSimpleAction *action, GVariant *parameter, void *timeline);
