/* What Android's C library has under other names than glibc. All else is found in glibc itself. */
#include <errno.h>

int *__errno(void) {
	return &errno;
}
