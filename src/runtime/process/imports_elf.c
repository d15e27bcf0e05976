#include "runtime/process/imports.h"

#include "format/increments.h"
#include "os/os.h"

#include <sys/mman.h>

#if UINTPTR_MAX > UINT32_MAX
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

struct dynamic_table {
    uintptr_t values[DT_JMPREL + 1];
    size_t relative_count; /* of the first relocations, which name no symbol */
};

static void read_dynamic_table(const struct dl_phdr_info *image, struct dynamic_table *table)
{
    pcc_fill(table, 0, sizeof *table);
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        if (image->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        for (const ElfW(Dyn) *entry =
                 (const void *)(image->dlpi_addr + image->dlpi_phdr[i].p_vaddr);
             entry->d_tag != DT_NULL; entry++) {
            if ((uintptr_t)entry->d_tag <= DT_JMPREL)
                table->values[entry->d_tag] = entry->d_un.d_val;
            if (entry->d_tag == DT_RELACOUNT || entry->d_tag == DT_RELCOUNT)
                table->relative_count = entry->d_un.d_val;
        }
    }
}

/* Some loaders relocate the table's addresses in place, and some do not. */
static const char *address_in(const struct dl_phdr_info *image, uintptr_t value)
{
    return (const char *)(value < image->dlpi_addr ? value + image->dlpi_addr : value);
}

static bool find_references(const struct dl_phdr_info *image, const char *names,
                            bool (*visit)(const struct pcc_import *import), bool of_own)
{
    struct dynamic_table table;
    read_dynamic_table(image, &table);
    const uintptr_t *values = table.values;
    bool has_addends = values[DT_RELA] || values[DT_PLTREL] == DT_RELA;
    size_t step = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    const ElfW(Sym) *symbols = (const void *)address_in(image, values[DT_SYMTAB]);
    for (int of_calls = 0; of_calls < 2 && values[DT_SYMTAB]; of_calls++) {
        int tag = of_calls ? DT_JMPREL : has_addends ? DT_RELA : DT_REL;
        size_t size = values[of_calls ? DT_PLTRELSZ : tag + 1];
        for (size_t at = of_calls ? 0 : table.relative_count * step; at < size; at += step) {
            const ElfW(Rel) *relocation = (const void *)(address_in(image, values[tag]) + at);
            const ElfW(Sym) *symbol = &symbols[SYMBOL_OF(relocation->r_info)];
            struct pcc_import import = {
                image, address_in(image, values[DT_STRTAB]) + symbol->st_name,
                (void *)(image->dlpi_addr + relocation->r_offset), of_calls};
            if ((symbol->st_shndx != SHN_UNDEF) == of_own && symbol->st_name &&
                (symbol->st_info & 15) != STT_OBJECT && is_among_names(import.name, names) &&
                (!visit || visit(&import)))
                return true;
        }
    }
    return false;
}

bool pcc_imports_find(const struct dl_phdr_info *image, const char *names,
                      bool (*visit)(const struct pcc_import *import))
{
    return find_references(image, names, visit, false);
}

bool pcc_imports_find_own(const struct dl_phdr_info *image, const char *names,
                          bool (*visit)(const struct pcc_import *import))
{
    return find_references(image, names, visit, true);
}

bool pcc_import_is_unbound(const struct pcc_import *import)
{
    const struct dl_phdr_info *image = import->image;
    for (size_t i = 0; i < image->dlpi_phnum && import->is_for_calls; i++)
        if (image->dlpi_phdr[i].p_type == PT_LOAD &&
            (uintptr_t)*import->slot - image->dlpi_addr - image->dlpi_phdr[i].p_vaddr <
                image->dlpi_phdr[i].p_memsz)
            return true;
    return false;
}

void pcc_import_rebind(const struct pcc_import *import, void (*function)(void))
{
    const struct dl_phdr_info *image = import->image;
    uintptr_t slot = (uintptr_t)import->slot;
    uintptr_t in_page = pcc_page_size() - 1;
    bool is_data = false;
    bool is_protected = false;
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        uintptr_t start = image->dlpi_addr + segment->p_vaddr;
        uintptr_t end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD && slot >= start && slot < end)
            is_data = segment->p_flags & PF_W;
        if (segment->p_type == PT_GNU_RELRO)
            is_protected = slot >= (start & ~in_page) && slot < (end & ~in_page);
    }
    void *page = (void *)(slot & ~in_page);
    if (!is_data || (is_protected && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0))
        return;
    *import->slot = function;
    if (is_protected)
        mprotect(page, 1, PROT_READ);
}

bool pcc_image_is_toolchains(const struct dl_phdr_info *image)
{
    static const char stems[] = "linux-vdso.\0linux-gate.\0ld-linux\0ld-musl\0ld64.so\0libc.so\0"
                                "libm.so\0libmvec.so\0libpthread.so\0libdl.so\0librt.so\0"
                                "libgcc_s.so\0libstdc++.so\0libgomp.so\0libatomic.so\0libc++.so\0"
                                "libc++abi.so\0libunwind.so\0libomp.so\0";
    const char *path = image->dlpi_name ? image->dlpi_name : "";
    const char *name = path + pcc_base_offset(path);
    for (const char *stem = stems; *stem; stem += pcc_length(stem) + 1)
        if (pcc_after(name, stem))
            return true;
    return false;
}
