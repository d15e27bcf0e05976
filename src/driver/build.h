/* The driver's main job: turn the user's compiler command into the one to run, and run or show it.
 */
#ifndef DRIVER_BUILD_H
#define DRIVER_BUILD_H

#include "driver/command/request.h"

/* With ACTION_RUN, this does not return. */
void build(const struct request *request);

#endif
