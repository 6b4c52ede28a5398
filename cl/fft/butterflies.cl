/* Fourier transforms of 2 to 5 points. */
#include "lanes.cl"

#define MAX_RADIX 5

/* (*sum, *difference) = a +- (-i b) */
INLINE void cross(complexv a, complexv b, complexv *sum, complexv *difference)
{
    *sum = (complexv){ a.re + b.im, a.im - b.re };
    *difference = (complexv){ a.re - b.im, a.im + b.re };
}

/* a + weight b */
INLINE complexv add_scaled(complexv a, float weight, complexv b)
{
    return (complexv){ fma(b.re, (floatv)weight, a.re), fma(b.im, (floatv)weight, a.im) };
}

INLINE complexv scaled(float weight, complexv a)
{
    return (complexv){ weight * a.re, weight * a.im };
}

INLINE void butterfly_2(complexv *z)
{
    const complexv first = z[0];
    z[0] = complex_add(first, z[1]);
    z[1] = complex_subtract(first, z[1]);
}

INLINE void butterfly_3(complexv *z)
{
    const float sin_120 = 0.8660254038f;
    const complexv sum = complex_add(z[1], z[2]), difference = complex_subtract(z[1], z[2]);
    cross(add_scaled(z[0], -0.5f, sum), scaled(sin_120, difference), &z[1], &z[2]);
    z[0] = complex_add(z[0], sum);
}

INLINE void butterfly_4(complexv *z)
{
    const complexv even = complex_add(z[0], z[2]), odd = complex_add(z[1], z[3]);
    cross(complex_subtract(z[0], z[2]), complex_subtract(z[1], z[3]), &z[1], &z[3]);
    z[0] = complex_add(even, odd);
    z[2] = complex_subtract(even, odd);
}

INLINE void butterfly_5(complexv *z)
{
    const float cos_72 = 0.3090169944f, cos_144 = -0.8090169944f;
    const float sin_72 = 0.9510565163f, sin_144 = 0.5877852523f;
    const complexv outer = complex_add(z[1], z[4]), outer_odd = complex_subtract(z[1], z[4]);
    const complexv inner = complex_add(z[2], z[3]), inner_odd = complex_subtract(z[2], z[3]);
    cross(add_scaled(add_scaled(z[0], cos_72, outer), cos_144, inner),
          add_scaled(scaled(sin_72, outer_odd), sin_144, inner_odd), &z[1], &z[4]);
    cross(add_scaled(add_scaled(z[0], cos_144, outer), cos_72, inner),
          add_scaled(scaled(sin_144, outer_odd), -sin_72, inner_odd), &z[2], &z[3]);
    z[0] = complex_add(z[0], complex_add(outer, inner));
}

INLINE void butterfly(complexv *z, const int radix)
{
    if (radix == 2)
        butterfly_2(z);
    else if (radix == 3)
        butterfly_3(z);
    else if (radix == 4)
        butterfly_4(z);
    else
        butterfly_5(z);
}
