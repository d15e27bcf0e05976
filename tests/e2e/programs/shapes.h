// An inline function, a template and a class with a vtable, each used from two files.
struct Shape {
    virtual int sides() const = 0;
};

struct Square : Shape {
    int sides() const override
    {
        return 4;
    }
};

__attribute__((noinline)) inline int shared_inline(int value)
{
    static volatile int sink;
    sink = value + sink;
    return sink;
}

template <typename T> T twice(T value)
{
    return value + value;
}

int other_file(const Shape &shape, int calls);
