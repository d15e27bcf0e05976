#include "runtime/unwind/walk.h"

#include "runtime/unwind/rules.h"

#include <link.h>

/* As in glibc 2.35 and later, which answers without a lock. */
struct found_object {
    uint64_t flags;
    const char *start, *end;
    const struct link_map *map;
    const void *unwind_index;
    uint64_t reserved[7];
};
int find_object(uintptr_t address, struct found_object *found) __asm__("_dl_find_object")
    __attribute__((weak, visibility("default")));
extern const ElfW(Ehdr) __ehdr_start __attribute__((weak, visibility("hidden")));

static bool avoids_lock;

void pcc_images_avoid_lock(void)
{
    avoids_lock = true;
}

/* The address is in image->start, and the range is that of its segment. */
static int match_image(struct dl_phdr_info *loaded, size_t size, void *context)
{
    struct pcc_image_range *image = context;
    (void)size;
    image->unwind_index = NULL;
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        uintptr_t start = loaded->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            image->unwind_index = (const void *)start;
        if (segment->p_type == PT_LOAD && !image->end && image->start - start < segment->p_memsz) {
            image->start = start;
            image->end = start + segment->p_memsz;
        }
    }
    image->bias = loaded->dlpi_addr;
    image->program_headers = loaded->dlpi_phdr;
    image->header_count = loaded->dlpi_phnum;
    return image->end != 0;
}

static bool match_header(const ElfW(Ehdr) * header, uintptr_t bias, struct pcc_image_range *image)
{
    struct dl_phdr_info loaded;
    loaded.dlpi_addr = bias;
    loaded.dlpi_phdr = (const void *)((const char *)header + header->e_phoff);
    loaded.dlpi_phnum = header->e_phnum;
    return match_image(&loaded, 0, image);
}

void pcc_image_find(struct pcc_image_range *image, uintptr_t address)
{
    struct found_object found;
    if (address >= image->start && address < image->end)
        return;
    image->start = address;
    image->end = 0;
    if (!find_object) {
        if (!avoids_lock)
            dl_iterate_phdr(match_image, image);
    } else if (find_object(address, &found) == 0) {
        /* The range of a program may be that of one segment alone. */
        const ElfW(Ehdr) *header = *found.map->l_name ? (const void *)found.start : &__ehdr_start;
        if (header && pcc_same(header, ELFMAG, SELFMAG))
            match_header(header, found.map->l_addr, image);
    }
    if (!image->end)
        pcc_fill(image, 0, sizeof *image);
}

static uintptr_t address_within(const struct pcc_frame *frame)
{
    return frame->registers[REGISTER_IP] - !frame->is_running;
}

void pcc_frame_start(struct pcc_frame *frame)
{
    frame->readable_page = (frame->registers[REGISTER_SP] - 1) / PAGE_BYTES;
    pcc_image_find(&frame->image, address_within(frame));
}

enum pcc_step pcc_frame_step(struct pcc_frame *frame)
{
    struct pcc_rules rules;
    uintptr_t before = frame->registers[REGISTER_SP];
    if (!frame->image.unwind_index ||
        !pcc_rules_find(&rules, frame->image.unwind_index, address_within(frame)))
        return STEP_LOST;
    if (rules.row.kinds[REGISTER_IP] == RULE_UNDEFINED)
        return STEP_PAST_OUTERMOST;
    if (!pcc_rules_apply(&rules, frame) ||
        (!rules.is_signal_frame && frame->registers[REGISTER_SP] <= before))
        return STEP_LOST;
    frame->callee = rules.function;
    frame->is_running = rules.is_signal_frame;
    pcc_image_find(&frame->image, address_within(frame));
    return frame->registers[REGISTER_IP] ? STEP_MADE : STEP_PAST_OUTERMOST;
}
