// SPDX-License-Identifier: LGPL-2.1-or-later
// Prints what never_names_malloc.cc does, through Rust's default allocator.
fn main() {
    let text: String = (0..1000).map(|i| i.to_string()).collect();
    println!("{}", text.len());
}
