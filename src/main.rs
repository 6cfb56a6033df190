//! The `wgr` command.

/// Large solves spend up to a third of their time in page faults with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wgr::cli::run()
}
