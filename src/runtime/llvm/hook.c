/* Objects refer to this symbol on Windows, to pull a runtime in. It is a member of its own,
 * because programs that manage LLVM's runtime by hand define it themselves. */
extern const char pcc_llvm_runtime[];

int __llvm_profile_runtime = 0;
const char *const pcc_llvm_hook = pcc_llvm_runtime;
