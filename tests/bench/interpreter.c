/* A call-heavy workload: a tree-walking interpreter that computes a Fibonacci number. */
#include <stdio.h>
#include <stdlib.h>

struct node;
typedef long evaluator(const struct node *node, long argument);

struct node {
    evaluator *evaluate;
    const struct node *parts[3];
    long number;
};

static const struct node *function_body;

static long part(const struct node *node, int index, long argument)
{
    return node->parts[index]->evaluate(node->parts[index], argument);
}

static long constant(const struct node *node, long argument)
{
    (void)argument;
    return node->number;
}

static long parameter(const struct node *node, long argument)
{
    (void)node;
    return argument;
}

static long arithmetic(const struct node *node, long argument)
{
    long left = part(node, 0, argument);
    long right = part(node, 1, argument);
    switch (node->number) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    default:
        return left < right;
    }
}

static long choice(const struct node *node, long argument)
{
    return part(node, part(node, 0, argument) ? 1 : 2, argument);
}

static long call(const struct node *node, long argument)
{
    return function_body->evaluate(function_body, part(node, 0, argument));
}

int main(int argc, char **argv)
{
    static const struct node one = {constant, {0}, 1};
    static const struct node two = {constant, {0}, 2};
    static const struct node n = {parameter, {0}, 0};
    static const struct node small = {arithmetic, {&n, &two}, '<'};
    static const struct node less[] = {{arithmetic, {&n, &one}, '-'},
                                       {arithmetic, {&n, &two}, '-'}};
    static const struct node calls[] = {{call, {&less[0]}, 0}, {call, {&less[1]}, 0}};
    static const struct node sum = {arithmetic, {&calls[0], &calls[1]}, '+'};
    static const struct node body = {choice, {&small, &n, &sum}, 0};
    const struct node *volatile hidden = &body;
    function_body = hidden;
    printf("%ld\n",
           function_body->evaluate(function_body, argc > 1 ? strtol(argv[1], NULL, 10) : 1));
    return 0;
}
