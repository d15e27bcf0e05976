"""Sources that say what the report must show: a line that ends in `// =3` ran three times, `// =?` is uncertain,
and `// =-` is no line. `// =0-` may be missed or no line, as compilers differ about code that cannot run."""

import re


def shown_lines(here, name, *arguments):
    lines = dict(here.sources(*arguments)[name].lines)
    file = next(file for file in here.data_json("report", *arguments)["files"] if file["path"].endswith("/" + name))
    return lines | {line: "?" for first, last in file["uncertain_lines"] for line in range(first, last + 1) if line in lines}


def check_marks(here, name, *arguments, times=1):
    lines = shown_lines(here, name, *arguments)
    expected, shown = {}, {}
    for number, row in enumerate((here / name).read_text().split("\n"), 1):
        for mark in re.findall(r"// =(\S+)\s*$", row):
            key = f"{number}: {row.strip()}"
            shown[key] = lines.get(number, "-")
            expected[key] = int(mark) * times if mark.isdigit() else mark
            if mark == "0-" and shown[key] in (0, "-"):
                expected[key] = shown[key]
    assert expected and shown == expected, {key: count for key, count in shown.items() if count != expected[key]}
