AC_INIT([parts], [1])
AM_INIT_AUTOMAKE([foreign])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
AC_PROG_CXX
LT_INIT([disable-static])
AC_CHECK_FUNCS([fork no_such_function])
AC_CHECK_SIZEOF([long])
AC_C_BIGENDIAN
AC_DEFINE_UNQUOTED([COMPILER], ["$GCC $with_gnu_ld $am_cv_CC_dependencies_compiler_type $enable_shared"], [Facts])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
