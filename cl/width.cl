/* Tells the host, by the kernel's name, whether an x86 compiler has been kept from AVX-512. */
#if defined __x86_64__ && !defined __AVX512F__
kernel void narrow(void)
{
}
#else
kernel void wide(void)
{
}
#endif
