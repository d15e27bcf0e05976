/* Journals as profcc-data meets them: perhaps live, moved, stale or damaged. */
#ifndef TOOL_STORE_GCOV_JOURNALS_H
#define TOOL_STORE_GCOV_JOURNALS_H

#include "journal/fold.h"
#include "tool/store/store.h"

#define JOURNAL_IS_STALE                                                                           \
    "the journal is stale: this unit has been rebuilt since; 'profcc-data clean' removes it"

struct found_journal {
    struct fold fold; /* first, so that its calls find the rest */
    struct inventory *inventory;
    const char *path;
    const char *old_folder, *new_folder; /* if it has been moved: the tree that it moved with */
    struct bytes file;
    bool live;
};

bool journal_has_magic(struct bytes file);

/* Maps a journal for reading, and disturbs no one. NULL if it is gone, or has been skipped. */
struct found_journal *journal_look(struct inventory *inventory, const char *path);

/* Follows a live journal that has grown since. False if it is gone. */
bool journal_refresh(struct found_journal *found);

/* Where a path of the journal's is now. */
const char *journal_locate(const struct found_journal *found, const char *recorded);

/* As in struct fold: the unit is stale, or was left behind when the journal moved. */
const char *journal_objection(const struct found_journal *found, const struct journal_unit *unit,
                              bool conflict);

/* A .gcda of what the journal has for a unit beyond `baseline`, which may be NULL. */
struct bytes journal_counts(const struct found_journal *found, uint32_t index, uint64_t *baseline,
                            uint32_t peak);

/* Folds the dead journals, takes them off the inventory, and adds their .gcda files to it.
 * Those that cannot be folded stay, and with `name_failures` are skipped. */
void journals_recover(struct inventory *inventory, bool name_failures, struct recovery *recovery);

#endif
