#include "runtime/gcov/clang_units.h"

#include "os/os.h"
#include "os/report.h"
#include "runtime/gcov/gcc_units.h"
#include "runtime/gcov/units.h"

enum {
    CHUNK_BYTES = 1 << 16,
    GCC_11_KINDS = 8
};

struct clang_unit {
    uint32_t version;
    struct gcc_unit *next;
    uint32_t stamp;
    const char *name;
    void (*mergers[GCC_11_KINDS])(void);
    struct gcc_functions functions;
};

struct clang_function {
    const void *owner;
    uint32_t identity[3];
    struct gcc_series arcs;
    struct clang_function *previous; /* in its unit */
};

static struct chunk {
    struct chunk *previous;
    size_t size, used;
} *last_chunk;

static struct clang_unit *open_unit;
static struct clang_function *last_function;

/* Without memory, the open unit is given up. */
static void *take_memory(size_t size)
{
    int saved = pcc_enter();
    if (!last_chunk || last_chunk->size - last_chunk->used < size) {
        size_t chunk_size = (size_t)pcc_round_up(sizeof *last_chunk + size, CHUNK_BYTES);
        struct chunk *chunk = pcc_allocate(chunk_size);
        if (!chunk) {
            pcc_report(open_unit ? open_unit->name : "an object", "cannot describe the counters",
                       PCC_NO_MEMORY, "its counts are not recorded");
            pcc_leave(saved);
            return open_unit = NULL;
        }
        chunk->previous = last_chunk;
        chunk->size = chunk_size;
        chunk->used = sizeof *chunk;
        last_chunk = chunk;
    }
    pcc_leave(saved);
    last_chunk->used += size;
    return (char *)last_chunk + last_chunk->used - size;
}

void pcc_clang_units_free(void)
{
    while (last_chunk) {
        struct chunk *chunk = last_chunk;
        last_chunk = chunk->previous;
        pcc_free(chunk, chunk->size);
    }
}

/* The counters that it passes are the live ones, so one call tells all there is to know. */
void llvm_gcov_init(void (*write_out)(void), void (*reset)(void))
{
    (void)reset;
    write_out();
}

void llvm_gcda_start_file(const char *path, uint32_t version, uint32_t stamp)
{
    last_function = NULL;
    open_unit = take_memory(sizeof *open_unit);
    if (!open_unit)
        return;
    open_unit->version = gcov_is_clang(gcov_as_clang(version)) ? gcov_as_clang(version) : 0;
    open_unit->stamp = stamp;
    open_unit->name = path;
    open_unit->mergers[KIND_ARCS] = __gcov_merge_add;
}

void llvm_gcda_emit_function(uint32_t identity, uint32_t line_checksum, uint32_t graph_checksum)
{
    struct clang_function *function = open_unit ? take_memory(sizeof *function) : NULL;
    if (!function)
        return;
    function->owner = open_unit;
    function->identity[0] = identity;
    function->identity[1] = line_checksum;
    function->identity[2] = graph_checksum;
    function->previous = last_function;
    last_function = function;
    open_unit->functions.count++;
}

void llvm_gcda_emit_arcs(uint32_t count, uint64_t *counters)
{
    if (open_unit && last_function) {
        last_function->arcs.count = count;
        last_function->arcs.values = counters;
    }
}

void llvm_gcda_summary_info(void)
{
}

void llvm_gcda_end_file(void)
{
    size_t count = open_unit ? open_unit->functions.count : 0;
    const struct gcc_function **items =
        count ? (const struct gcc_function **)take_memory(count * sizeof(void *)) : NULL;
    if (!items)
        return;
    for (const struct clang_function *function = last_function; function;
         function = function->previous)
        items[--count] = (const void *)function;
    open_unit->functions.items = items;
    __gcov_init(open_unit);
}
