/* Where a program's own files are: in its build folder while it runs from there, and else where they are installed. */
#pragma once

/* Returns: (transfer full): @built under the build folder, or a copy of @installed. */
char *tl_installation_find(const char *built, const char *installed);

/* Takes on the user's locale, and finds the translations. */
void tl_installation_set_up_locale(void);
