//! `mexlab-mum`

use mexlab_core::{Outcome, Solver, Unmonitored};
use mexlab_mum::{
    Algebra, Basis, Check, Claim, Consolidation, Counterexample, Counts, Game, MAX_MOVES, Position, Reach,
    Reply, Rules, Search, Solution, Synonyms, Verdict,
};

use crate::big;

fn modulo_5(rules: Rules) -> Game {
    Game::new(Algebra::modulo(5).unwrap(), rules)
}

#[test]
fn algebras() {
    let ring = Algebra::modulo(15).unwrap();
    assert_eq!(
        (ring.order(), ring.is_field(), ring.prime_powers(), ring.unit_count()),
        (15, false, vec![3, 5], 8)
    );
    assert_eq!(
        (ring.is_unit(6), ring.element(&17u32.into()), ring.multiply(4, 7), ring.inverse(2)),
        (false, 2, 13, Some(8))
    );
    let field = Algebra::field(8).unwrap();
    assert_eq!(Algebra::field_with(8, "x^3+x+1").as_ref(), Ok(&field));
    assert_eq!(Algebra::all_fields(8).unwrap().count(), 2);
    assert_eq!(
        [field.polynomial(&3u32.into()), field.reducing_polynomial()]
            .map(Option::unwrap)
            .map(|text| text.replace(' ', "")),
        ["x+1", "x^3+x+1"]
    );
}

#[test]
fn positions() {
    let game = modulo_5(Rules::default());
    assert_eq!(
        (game.algebra().to_string(), game.rules()),
        ("mod 5".into(), (Reach::Bounded, Synonyms::Exclude, Consolidation::Always))
    );
    let Solution {
        heaps, outcome, product, mumber, grundy, stranded, winning_moves, more_moves, basis, ..
    } = game.solve(&big([2, 2, 2]), &Unmonitored).unwrap();
    assert_eq!((&heaps, outcome, product, mumber, grundy), (&big([8]), Outcome::N, 3, Some(3), 2u32.into()));
    assert!(
        stranded
            && !more_moves
            && basis == Basis::Search
            && basis != Basis::Theorem
            && winning_moves.len() < MAX_MOVES
    );
    let Reply { play, heaps: after, merged, grundy, mumber, .. } = winning_moves[0].clone();
    assert_eq!((merged, grundy, mumber), (None, 0u32.into(), Some(1)));
    assert_eq!(game.play(&heaps, play.heap, &play.to[0]), Ok(after));
    assert_eq!(Solver::new(game.clone()).outcome(&game.start(&big([2, 3]))), Ok(Outcome::P));
}

#[test]
fn searches_and_claims() {
    let mut rules = Rules::default();
    rules.reach = Some("bounded".parse().unwrap());
    rules.synonyms = Some(Synonyms::Exclude);
    rules.consolidation = Some(Consolidation::Never);
    assert_eq!(
        [Reach::Any.to_string(), Synonyms::Allow.to_string(), Consolidation::AfterMove.to_string()],
        ["any", "allow", "after-move"]
    );
    assert_eq!(
        [Reach::ALL.len(), Synonyms::ALL.len(), Consolidation::ALL.len(), Verdict::ALL.len()]
            .map(|count| count > 1),
        [true; 4]
    );
    let search = Search::new(modulo_5(rules), &[2], 4).unwrap();
    assert_eq!(
        (search.game(), search.heaps(), search.max_heap(), search.size()),
        (&modulo_5(rules), &[2][..], 4, 10.0)
    );
    assert!(search.memory_needed() > 0.0 && search.check_limits(&Unmonitored).is_ok());
    let Counts { positions, p_positions, stranded, .. } = search.count(&Unmonitored).unwrap();
    assert_eq!((positions, p_positions, stranded), (10, 4, 1));

    let mut seen = Vec::new();
    let visit = |position: &Position| {
        assert_eq!(
            (position.algebra().order(), position.outcome()),
            (5, Outcome::of_zero(position.grundy() == 0))
        );
        seen.push((
            position.heaps().collect::<Vec<_>>(),
            position.product(),
            position.mumber(),
            position.is_stranded(),
        ));
        Ok(())
    };
    Search::visit_all(std::slice::from_ref(&search), &Unmonitored, visit).unwrap();
    assert_eq!(seen[2], (vec![2, 2], 4, Some(1), true));

    let claims = [
        Claim::Bouton,
        Claim::MumberProduct,
        Claim::UnionProduct,
        Claim::Crt,
        Claim::SingleHeap,
        Claim::DisjunctiveProduct,
    ];
    assert!(
        Claim::ALL.starts_with(&claims)
            && Claim::UnionProduct.is_about_pairs()
            && Claim::Crt.not_applicable(&search).is_some()
    );
    assert_eq!(Claim::MumberProduct.statement(), "the mumber equals the product");
    let checks = search.verify(&claims, &Unmonitored).unwrap();
    assert_eq!([checks[0].verdict(), checks[3].verdict()], [Verdict::Refuted, Verdict::NotApplicable]);
    let Counterexample { heaps, parts, .. } = checks[0].counterexample.clone().unwrap();
    assert_eq!((heaps, parts), (vec![2, 2], None));
    let check: Check = search.test(&Unmonitored, |position| Ok(position.product() > 0)).unwrap();
    assert_eq!((check.checked, check.failures, check.verdict()), (10, 0, Verdict::Holds));
}
