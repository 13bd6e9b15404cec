"""Names that C, C++ and their libraries have taken."""

import re

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
    class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend
    goto if inline int linux long main mutable namespace new noexcept not not_eq nullptr operator or or_eq
    private protected public register reinterpret_cast requires restrict return short signed sizeof static
    static_assert static_cast std struct switch template this thread_local throw true try typedef typeid
    typename typeof typeof_unqual union unix unsigned using virtual void volatile wchar_t while xor xor_eq
"""
_MATH_FUNCTIONS = """
    acos acosh asin asinh atan atan2 atanh cabs cacos cacosh carg casin casinh catan catanh cbrt ccos ccosh
    ceil cexp cimag clog conj copysign cos cosh cpow cproj creal csin csinh csqrt ctan ctanh drem erf erfc
    exp exp10 exp2 expm1 fabs fdim finite floor fma fmax fmin fmod fpclassify frexp gamma hypot ilogb
    isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isunordered j0 j1
    jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter
    nexttoward pow pow10 remainder remquo rint round roundeven scalb scalbln scalbn signbit significand sin
    sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn
"""
_OTHER_LIBRARY_NAMES = """
    abort abs alloca atexit atof atoi atol bsearch calloc clock div double_t exit ffs float_t fopen fork
    fprintf fputc fputs free fscanf fwrite getc getchar getenv index isalnum isalpha isdigit islower isspace
    isupper labs llabs malloc math_errhandling memchr memcmp memcpy memmove memset NULL printf putc putchar
    puts qsort raise rand random realloc remove rename rindex scanf signgam size_t snprintf sprintf srand
    sscanf stderr stdin stdout strcat strchr strcmp strcpy strlen strncmp strncpy strstr system
    tolower toupper
"""
# The exported header would hide these from any build that searches its folder.
_HEADERS = """
    assert complex ctype errno features fenv inttypes limits locale math setjmp signal stdarg stdbool stddef
    stdint stdio stdlib string tgmath time wchar wctype
"""

MATH_NAMES = frozenset(
    [name + suffix for name in _MATH_FUNCTIONS.split() for suffix in ("", "f", "l")] + ["INFINITY", "NAN"]
)
_TAKEN = MATH_NAMES.union(_KEYWORDS.split(), _OTHER_LIBRARY_NAMES.split(), _HEADERS.split())
_TAKEN_PATTERN = re.compile(
    r"(M|FP|MATH)_[A-Z0-9_]+|HUGE_VAL[FL]?|u?int\w*_t|(U?INT\w*|SIZE)_(C|MIN|MAX)|L?(DBL|FLT)_\w+"
)


def is_taken(name: str) -> bool:
    return name in _TAKEN or _TAKEN_PATTERN.fullmatch(name) is not None
