/* A small project, with a file for each build system. */
#ifdef __cplusplus
extern "C" {
#endif

int in_static(int value);
int in_shared(int value);

#ifdef __cplusplus
}
#endif
