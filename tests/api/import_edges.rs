//! `tidings import` of edge lists.

use std::fs;
use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use tempfile::TempDir;

use crate::support::{Community, TestDatabase, csv_folder};

#[tokio::test]
async fn an_edge_list_creates_users_only_when_asked() {
    let edges = b"# follower followed\n1 2\n2\t7\n1 2\n7 1\n";
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(edges).unwrap();

    for (name, bytes) in [("a.edges", edges.to_vec()), ("a.edges.gz", gzip.finish().unwrap())] {
        let db = TestDatabase::with(&Community::of(&["ann", "bob"])).await;
        let folder = TempDir::new().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        let (path, before) = (path.to_str().unwrap(), db.dump().await);

        db.run(&["import", path]).await.fails_with("--create-missing-users");
        assert_eq!(db.dump().await, before);

        db.run(&["import", path, "--create-missing-users"]).await.succeeds();
        assert_eq!(db.ints("SELECT uid FROM follows ORDER BY uid").await, [1, 2, 7]);
        assert_eq!(db.ints("SELECT follow_uid FROM follows ORDER BY uid").await, [2, 7, 1]);
        assert_eq!(db.ints("SELECT uid FROM users WHERE name = 'user7'").await, [7]);
        db.assert_consistent().await;

        let report = db.run(&["import", path]).await.succeeds();
        assert!(report.contains("Follows: 0 added, 3 already present"), "{report}");
    }
}

const ZERO: i64 = 999_999_999_999;

async fn follows(db: &TestDatabase) -> Vec<(i64, i64)> {
    let column = |name| format!("SELECT {name} FROM follows ORDER BY uid, follow_uid");
    db.ints(&column("uid")).await.into_iter().zip(db.ints(&column("follow_uid")).await).collect()
}

#[tokio::test]
async fn the_lists_of_snap_konect_and_gephi_give_their_follows_once() {
    let (directed, mutual) = (&[(1, 2), (2, 3)][..], &[(1, 2), (2, 1), (2, 3), (3, 2)][..]);
    for (name, text, expected) in [
        ("a.txt", "# Directed graph: a.txt\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n", directed),
        ("a.txt", "# Undirected graph: a.txt\n1\t2\n2\t3\n", mutual),
        ("a.txt", "0 1\n1 2\n2 2\n", &[(1, 2), (ZERO, 1)]),
        ("a.txt", "source target\n1 2\n2 3\n", directed),
        ("out.a", "% asym positive\n% 2 3 3\n1 2\n2 3 0.5 1700000000\n", directed),
        ("out.a", "% sym unweighted\n1 2\n2 3\n", mutual),
        ("a.csv", "id_1,id_2\n1,2\n2,3\n", directed),
        ("a.csv", "Weight,Target,Source\n5,2,1\n1,3,2\n", directed),
        (
            "a.csv",
            "Source,Target,Type,Label\n1,2,Undirected,\"a, b\"\n2,3,Directed,\n",
            &mutual[..3],
        ),
    ] {
        let (db, folder) = (TestDatabase::new().await, csv_folder(&[(name, text)]));
        let command = ["import", folder.path().to_str().unwrap(), "--create-missing-users"];

        let report = db.run(&command).await.succeeds();
        let again = db.run(&command).await.succeeds();

        assert_eq!((follows(&db).await, db.count("users").await), (expected.to_vec(), 3), "{text}");
        assert_eq!(again.matches(": 0 added").count(), 3, "{again}");
        assert!(report.contains("was read as a list of follows"), "{report}");
        if text.starts_with('0') {
            assert!(
                report.contains("line 1, column 1: ids start at 1, so user 0 is kept"),
                "{report}"
            );
            assert!(report.contains("line 3, column 2: a loop was left out"), "{report}");
            assert_eq!(db.ints("SELECT uid FROM users WHERE name = 'user0'").await, [ZERO]);
        }
    }
}

#[tokio::test]
async fn what_is_no_follow_is_not_made_one() {
    let db = TestDatabase::new().await;
    for (text, cause) in [
        ("% asym signed\n1 2 1\n2 3 -1\n", "line 3, column weight: a negative weight"),
        ("source,target,weight\n1,2,-3\n", "line 2, column weight: a negative weight"),
        ("SOURCE,TARGET,RATING,TIME\n1,2,-10,5\n", "column rating: a negative weight"),
        ("from,to,text\n1,2,hello\n", "a.txt was passed over: it has an edge list's header"),
        ("from,to\n/a,/b\n", "a.txt was passed over: it has an edge list's header"),
        ("% bip unweighted\n1 2\n", "bipartite"),
        ("1 2\n2 3 4\n", "line 2, column 3: a line must hold exactly two ids"),
        ("1,2,1700000000\n", "a.txt was passed over"),
    ] {
        let folder = csv_folder(&[("a.txt", text)]);
        db.run(&["import", folder.path().to_str().unwrap(), "--create-missing-users"])
            .await
            .fails_with(cause);
    }
    assert_eq!(db.count("users").await, 0);
}
