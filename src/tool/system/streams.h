/* A process that stays beside a command must not keep its pipes open: a reader would wait for their
 * end, and a writer would not learn that its reader has gone. POSIX only. */
#ifndef TOOL_SYSTEM_STREAMS_H
#define TOOL_SYSTEM_STREAMS_H

/* Closes what came through exec, but for the standard streams. */
void streams_close_inherited(void);

/* Puts /dev/null in a standard stream's place. */
void stream_release(int stream);

/* Moves a descriptor clear of the standard streams, and out of the reach of exec. */
int stream_make_private(int descriptor);

/* Gives a descriptor that does not hold the stream open, but by which stream_reopen can get it
 * back; or -1. The result of that is the caller's to close, and is -1 once no one reads. */
int stream_park(int stream);
int stream_reopen(int parked);

#endif
