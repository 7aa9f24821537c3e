# From the JSON of several launches to one line for each ratio.
def median: sort | .[length / 2 | floor];
def ratio: (. * 100 | round / 100 | tostring) + "x";
def target: if . then " (target \(.)x)" else "" end;

.[0].mpi,
([.[].ratios[]] | group_by(.name)[]
  | (map(.mean) | median) as $mean | (map(.worst) | median) as $worst | .[0]
  | "\(.name): mean \($mean | ratio)\(.mean_target | target), worst \($worst | ratio)\(.worst_target | target)"
    + if $mean < (.mean_target // 0) or $worst < (.worst_target // 0) then ": MISSED" else "" end)
