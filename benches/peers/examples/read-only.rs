fn main() {
    let files = peers::files();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for share in files.chunks(files.len().div_ceil(cores)) {
            scope.spawn(move || {
                for file in share {
                    std::hint::black_box(std::fs::read(file).expect("the benchmark's own file"));
                }
            });
        }
    });
}
