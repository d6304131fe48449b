/* Takes over the "tracelane/settings.ini" of version 0.1, once. The file is left as it is. */
#pragma once

/* A value that is missing or damaged there, or that has been set since, is passed over. */
void tl_settings_migrate(void);
