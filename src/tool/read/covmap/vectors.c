#include "tool/read/covmap/vectors.h"

#include "base/arena.h"
#include "binary/bytes.h"

#include <string.h>

/* The program adds up a number on its way: each side of each condition has its share. */
struct node {
    uint64_t ways; /* that lead to it */
    uint64_t shares[2];
    size_t waiting; /* sides that lead to it, and have no share yet */
};

/* A side that settles the decision. */
struct outcome {
    struct node *node;
    size_t order;
    bool side;
};

static int compare_outcomes(const void *left, const void *right)
{
    const struct outcome *one = left;
    const struct outcome *other = right;
    ORDER_BY(other->node->ways, one->node->ways);
    return order_of(one->order, other->order);
}

static bool count_arrivals(const struct decision *decision, struct node *nodes)
{
    for (size_t i = 0; i < decision->found; i++) {
        for (int side = 0; side < 2; side++) {
            int next = decision->conditions[i]->next[side];
            if (!next || next >= (int)decision->found)
                return false;
            if (next != CONDITION_END)
                nodes[next].waiting++;
        }
    }
    return true;
}

/* clang numbers the ways breadth first, and gives the lowest numbers to the outcomes that most ways
 * lead to. Returns how many ways there are, or 0 if the conditions form a circle. */
static uint64_t share_out(const struct decision *decision, struct node *nodes)
{
    int *queue = arena_allocate(decision->found, sizeof *queue);
    struct outcome *outcomes = arena_allocate(2 * decision->found, sizeof *outcomes);
    size_t queued = 1;
    size_t outcome_count = 0;
    nodes[0].ways = 1;
    for (size_t taken = 0; taken < queued; taken++) {
        struct node *node = &nodes[queue[taken]];
        for (int side = 0; side < 2 && node->ways <= UINT32_MAX; side++) {
            int next = decision->conditions[queue[taken]]->next[side];
            if (next == CONDITION_END) {
                outcomes[outcome_count] = (struct outcome){node, outcome_count, side};
                outcome_count++;
                continue;
            }
            node->shares[side] = nodes[next].ways;
            nodes[next].ways += node->ways;
            if (!--nodes[next].waiting)
                queue[queued++] = next;
        }
        if (node->ways > UINT32_MAX)
            return 0;
    }
    array_sort(outcomes, outcome_count, sizeof *outcomes, compare_outcomes);
    uint64_t ways = 0;
    for (size_t i = 0; i < outcome_count; i++) {
        outcomes[i].node->shares[outcomes[i].side] = ways;
        ways += outcomes[i].node->ways;
    }
    return queued == decision->found ? ways : 0;
}

struct walk {
    const struct decision *decision;
    const struct node *nodes;
    struct bytes bits;
    char *vector;
    struct list *found;
};

static void walk_from(const struct walk *walk, int condition, uint64_t bit)
{
    for (int side = 0; side < 2; side++) {
        int next = walk->decision->conditions[condition]->next[side];
        uint64_t sum = bit + walk->nodes[condition].shares[side];
        walk->vector[0] = walk->vector[1 + condition] = side ? 'T' : 'F';
        if (next != CONDITION_END)
            walk_from(walk, next, sum);
        else if (bytes_little(walk->bits, sum / 8, 1) >> sum % 8 & 1)
            list_add(walk->found, text_format("%s", walk->vector));
    }
    walk->vector[1 + condition] = '-';
}

bool decision_vectors(const struct decision *decision, struct bitmap bitmap, struct list *vectors)
{
    if (!bitmap.bits.size)
        return true;
    struct node *nodes = arena_allocate(decision->found, sizeof *nodes);
    uint64_t ways = count_arrivals(decision, nodes) ? share_out(decision, nodes) : 0;
    uint64_t first = bitmap.is_by_mask ? 8 * (uint64_t)decision->region->bitmap
                                       : decision->region->bitmap - ways;
    uint64_t room = 8 * (uint64_t)bitmap.bits.size;
    if (!ways || first > room || ways > room - first || (bitmap.is_by_mask && decision->found > 16))
        return false;
    for (size_t i = 0; bitmap.is_by_mask && i < decision->found; i++)
        nodes[i] = (struct node){.shares = {0, UINT64_C(1) << i}};
    char *vector = memset(arena_allocate(decision->found + 2, 1), '-', decision->found + 1);
    walk_from(&(struct walk){decision, nodes, bitmap.bits, vector, vectors}, 0, first);
    return true;
}
