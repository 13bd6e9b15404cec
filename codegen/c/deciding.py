"""A classifier's class and probabilities, from the function that computes its scores."""

from gpc.codegen.c.interface import Interface
from gpc.codegen.c.syntax import Function, comment

_OF_TWO = """\
const {number} rarer = exp{f}(-fabs{f}(scores[0])), total = 1.0{f} + rarer;
probabilities[0] = (scores[0] > 0.0{f} ? rarer : 1.0{f})/total;
probabilities[1] = (scores[0] > 0.0{f} ? 1.0{f} : rarer)/total;"""

_SOFTMAX = """\
{number} highest = scores[0], total = 0.0{f};
for (int i = 1; i < {count}; ++i) {{
    if (scores[i] > highest) highest = scores[i];
}}
for (int i = 0; i < {count}; ++i) {{
    probabilities[i] = scores[i] >= highest ? 1.0{f} : exp{f}(scores[i] - highest);
    total += probabilities[i];
}}
for (int i = 0; i < {count}; ++i) probabilities[i] /= total;"""

_HIGHEST = """\
int best = 0;
for (int i = 1; i < {count}; ++i) {{
    if ({is_better}) best = i;
}}
return best;"""


def class_function(interface: Interface, storage: str) -> Function:
    is_better = "!(scores[i] <= scores[best]) && scores[i] >= scores[i] /* false for NaN */"
    choice = _HIGHEST.format(
        count=interface.class_count_macro,
        is_better=is_better if interface.form else "scores[i] > scores[best]",
    )
    if interface.result_count == 1:
        choice = f"return scores[0] > {interface.number_type.rounded(0)};"
    return Function(storage + interface.class_prototype, [*_scores(interface), *choice.split("\n")])


def probabilities_function(interface: Interface) -> str:
    """It is inline, so that a program that does not call it links no exp."""
    number, suffix, _ = interface.number_type
    count, template = interface.class_count_macro, _OF_TWO if interface.result_count == 1 else _SOFTMAX
    parameters = f"{interface.parameter}, {number} probabilities[{count}]"
    lines = [*_scores(interface), *template.format(number=number, f=suffix, count=count).split("\n")]
    function = Function(f"static inline void {interface.name}_probabilities({parameters})", lines)
    return f"{comment('The probability of each class. A NaN score makes them all NaN.')}\n{function}"


def _scores(interface: Interface) -> list[str]:
    return [
        f"{interface.number_type.name} scores[{interface.result_count_macro}];",
        f"{interface.computing_name}(inputs, scores);",
    ]
