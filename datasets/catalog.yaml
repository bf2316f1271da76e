# The datasets that a config can name. docs/datasets.md explains the fields.
# The addresses come from public references and have not been tried.

BMS-WebView-1:
  kind: itemsets
  file: BMS-WebView-1.dat
  url: https://www.philippe-fournier-viger.com/spmf/publicdatasets/BMS1_itemset_mining.txt
  shape: {rows: 59602, items: 497, mean_length: 2.51}
  credit: Blue Martini Software, KDD Cup 2000
  terms: Cite Kohavi et al. 2000.
  family: sparse real-world
  category: {closed: few, support: small}

BMS-WebView-2:
  kind: itemsets
  file: BMS-WebView-2.dat
  url: https://www.philippe-fournier-viger.com/spmf/publicdatasets/BMS2_itemset_mining.txt
  shape: {rows: 77512, items: 3340, mean_length: 4.62}
  credit: Blue Martini Software, KDD Cup 2000
  terms: Cite Kohavi et al. 2000.
  family: sparse real-world
  category: {closed: few, support: small}

BMS-POS:
  kind: itemsets
  file: BMS-POS.dat
  url: http://www.kdd.org/cupfiles/KDDCup2000.zip
  member: assoc/BMS-POS.dat.gz
  pairs: true
  shape: {rows: 515597, items: 1657, mean_length: 6.53}
  credit: Blue Martini Software, KDD Cup 2000
  terms: Cite Kohavi et al. 2000.
  family: sparse real-world
  category: {closed: most, support: small}

retail:
  kind: itemsets
  file: retail.dat
  url: https://fimi.uantwerpen.be/data/retail.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/retail.dat]
  sha256: d967431ba522e32f0fbb243f2ee113ecd4cb374cb0234c1b0858dae1d499a055
  pinned: true
  shape: {rows: 88162, items: 16470, mean_length: 10.31}
  credit: Donated by Tom Brijs (Belgian shop)
  terms: Acknowledge Tom Brijs, cite Brijs et al. 1999 (KDD), and send him a copy of your work.
  family: sparse real-world
  category: {closed: few, support: small}

kosarak:
  kind: itemsets
  file: kosarak.dat
  url: https://fimi.uantwerpen.be/data/kosarak.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/kosarak.dat]
  sha256: b7855ba155567d52390aa2a9eb09bb91ca27b5c737d358010501038f42d13dcf
  shape: {rows: 990002, items: 41270, mean_length: 8.10}
  credit: Provided by Ferenc Bodon (clicks on a Hungarian news portal)
  family: sparse real-world
  category: {closed: most, support: small}

chess:
  kind: itemsets
  file: chess.dat
  url: https://fimi.uantwerpen.be/data/chess.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/chess.dat]
  sha256: a12ea887df58a396709430af5bf0a9a32d1f6eba8e7c13dd41f28b98572c5db2
  pinned: true
  shape: {rows: 3196, items: 75, mean_length: 37.00}
  credit: UCI chess endgames (Shapiro); prepared for FIMI by Roberto Bayardo
  family: dense structured
  category: {closed: few, support: large}

connect:
  kind: itemsets
  file: connect.dat
  url: https://fimi.uantwerpen.be/data/connect.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/connect.dat]
  sha256: 4af29e7a6e3dc9da6698ddd6440d619a76450623ee2166c011e317c58291fd8a
  shape: {rows: 67557, items: 129, mean_length: 43.00}
  credit: UCI Connect-4 (John Tromp 1995); prepared for FIMI by Roberto Bayardo
  family: dense structured
  category: {closed: few, support: large}

mushroom:
  kind: itemsets
  file: mushroom.dat
  url: https://fimi.uantwerpen.be/data/mushroom.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/mushroom.dat]
  sha256: 6cf94bc482712c3936f0b40c921381ab2b776c3d9941880fecac4d83ca5cbeb5
  pinned: true
  shape: {rows: 8124, items: 119, mean_length: 23.00}
  credit: UCI Mushroom (Schlimmer 1987); prepared for FIMI by Roberto Bayardo
  family: dense structured
  category: {closed: few, support: small}

pumsb:
  kind: itemsets
  file: pumsb.dat
  url: https://fimi.uantwerpen.be/data/pumsb.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/pumsb.dat]
  sha256: 46cbcb3b491d7948aaadc5a6a858c13d14fe3bc031a03cd1b5685a19843ec180
  shape: {rows: 49046, items: 2113, mean_length: 74.00}
  credit: US census PUMS; prepared for FIMI by Roberto Bayardo
  family: dense structured
  category: {closed: few, support: large}

pumsb_star:
  kind: itemsets
  file: pumsb_star.dat
  url: https://fimi.uantwerpen.be/data/pumsb_star.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/pumsb_star.dat]
  sha256: 95871a1109496a716742dfc81be91d3f9a3af3f9c4ffb4ac8ca43fbae7faf3c0
  shape: {rows: 49046, items: 2088, mean_length: 50.48}
  credit: US census PUMS without the items of 80% support or more; prepared for FIMI by Roberto Bayardo
  family: dense structured
  category: {closed: few, support: large}

T10I4D100K:
  kind: itemsets
  file: T10I4D100K.dat
  url: https://fimi.uantwerpen.be/data/T10I4D100K.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/T10I4D100K.dat]
  sha256: 464d7b87aa7fdc0dc432ddad0493515569b2968b0f229ce39399c454a8c62e0c
  pinned: true
  shape: {rows: 100000, items: 870, mean_length: 10.10}
  credit: Synthetic, IBM Almaden Quest generator (Agrawal and Srikant 1994)
  family: synthetic

T40I10D100K:
  kind: itemsets
  file: T40I10D100K.dat
  url: https://fimi.uantwerpen.be/data/T40I10D100K.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/T40I10D100K.dat]
  shape: {rows: 100000, items: 942, mean_length: 39.61}
  credit: Synthetic, IBM Almaden Quest generator (Agrawal and Srikant 1994)
  family: synthetic

T10I5N1KP5KC0.25D200K:
  kind: itemsets
  file: T10I5N1KP5KC0.25D200K.dat
  generated: true
  shape: {rows: 200000}
  credit: Generated by fimibench after Agrawal and Srikant 1994; not the file of FIMI'03
  family: synthetic
  category: {closed: most, support: small}

T30I15N1KP5KC0.25D200K:
  kind: itemsets
  file: T30I15N1KP5KC0.25D200K.dat
  generated: true
  shape: {rows: 200000}
  credit: Generated by fimibench after Agrawal and Srikant 1994; not the file of FIMI'03
  family: synthetic
  category: {closed: most, support: small}

accidents:
  kind: itemsets
  file: accidents.dat
  url: https://fimi.uantwerpen.be/data/accidents.dat
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/accidents.dat]
  sha256: 8c2275550966e3cb4b6066f2bb168489a9566c500af559fa3925f1b11d97f0cd
  shape: {rows: 340183, items: 468, mean_length: 33.81}
  credit: Donated by Karolien Geurts (Belgian road accidents)
  terms: Acknowledge Karolien Geurts, cite Geurts et al. 2003, and send her a copy of your work.
  family: dense real-world
  category: {closed: most, support: large}

webdocs:
  kind: itemsets
  file: webdocs.dat
  url: https://fimi.uantwerpen.be/data/webdocs.dat.gz
  mirrors: [https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data/webdocs.dat.gz]
  shape: {rows: 1692082, items: 5267656, mean_length: 177}
  credit: Lucchese, Orlando, Perego and Silvestri (FIMI'04 note)
  family: dense real-world

MANN_a9:
  kind: cliques
  file: MANN_a9.clq
  sha256: 066fdc6b2ab5d4c24cffa76155a7d4f70877f0fec507ff9f062d7a0c6df2d7c3
  shape: {vertices: 45, edges: 918}
  credit: Carlo Mannino; Second DIMACS Challenge
  family: DIMACS challenge

brock200_2:
  kind: cliques
  file: brock200_2.clq
  url: https://iridia.ulb.ac.be/~fmascia/files/DIMACS/brock200_2.clq
  sha256: 75658ed5e1c683344ef78a8b65f4bb354704bf2ddd5163df60e4b37f6b1e6adb
  shape: {vertices: 200, edges: 9876}
  credit: Mark Brockington and Joe Culberson; Second DIMACS Challenge
  family: DIMACS challenge

c-fat200-5:
  kind: cliques
  file: c-fat200-5.clq
  sha256: 23b68a7fbed1a736e6302d03b28eb7931e43c93b3a91ba7713ff4d13ac911a0d
  shape: {vertices: 200, edges: 8473}
  credit: Panos Pardalos, after Berman and Pelc 1990; Second DIMACS Challenge
  family: DIMACS challenge

c-fat500-10:
  kind: cliques
  file: c-fat500-10.clq
  sha256: 8fb5495e4183e67d88a1b6e5ec0a929d8ea72e9caef85ab7cf66b1806b594697
  shape: {vertices: 500, edges: 46627}
  credit: Panos Pardalos, after Berman and Pelc 1990; Second DIMACS Challenge
  family: DIMACS challenge

hamming6-2:
  kind: cliques
  file: hamming6-2.clq
  sha256: 0ad4095c004dfd979653719aded4397a7c2f836f332191759686c9e6df7eba34
  shape: {vertices: 64, edges: 1824}
  credit: Panos Pardalos; Second DIMACS Challenge
  family: DIMACS challenge

hamming6-4:
  kind: cliques
  file: hamming6-4.clq
  sha256: 71d482eb129717a6f565d52b0039f5a4399bd1ab7a322fdf25305ca36eaca1f8
  shape: {vertices: 64, edges: 704}
  credit: Panos Pardalos; Second DIMACS Challenge
  family: DIMACS challenge

johnson16-2-4:
  kind: cliques
  file: johnson16-2-4.clq
  sha256: 219741676a39ea31b321da79ad26ceb358b523ceb91c616127e8e1ab7e0b4cf6
  shape: {vertices: 120, edges: 5460}
  credit: Panos Pardalos; Second DIMACS Challenge
  family: DIMACS challenge

johnson8-4-4:
  kind: cliques
  file: johnson8-4-4.clq
  sha256: eac9243edead698f31bdc80760499da335f42b4c38a7dd8f245fe3c5c5a660ab
  shape: {vertices: 70, edges: 1855}
  credit: Panos Pardalos; Second DIMACS Challenge
  family: DIMACS challenge

keller4:
  kind: cliques
  file: keller4.clq
  url: https://iridia.ulb.ac.be/~fmascia/files/DIMACS/keller4.clq
  sha256: 9b8e4e71b3057b625ab00e748128f916ce8301bb05acc4163a9152a863feecda
  shape: {vertices: 171, edges: 9435}
  credit: Peter Shor; Second DIMACS Challenge
  family: DIMACS challenge

p_hat300-1:
  kind: cliques
  file: p_hat300-1.clq
  url: https://iridia.ulb.ac.be/~fmascia/files/DIMACS/p_hat300-1.clq
  sha256: 0bc25665fac1dd825fa0c0f3288c76770396b11eb761a62f4d07dd51db7af93a
  shape: {vertices: 300, edges: 10933}
  credit: P. Soriano and M. Gendreau; Second DIMACS Challenge
  family: DIMACS challenge

p_hat300-2:
  kind: cliques
  file: p_hat300-2.clq
  sha256: c1a5f5e8670017819ff23925073a9b700376c7b691724fe09a9a65725e561f6e
  shape: {vertices: 300, edges: 21928}
  credit: P. Soriano and M. Gendreau; Second DIMACS Challenge
  family: DIMACS challenge

ca-AstroPh:
  kind: cliques
  file: ca-AstroPh.txt
  url: https://snap.stanford.edu/data/ca-AstroPh.txt.gz
  sha256: bd3e40ba69bfccc0b3d8a0b14f877ae6d034b841b7b782955963df0b402d5db7
  shape: {vertices: 18772, edges: 198050}
  credit: SNAP; Leskovec, Kleinberg and Faloutsos 2007
  family: networks

ca-GrQc:
  kind: cliques
  file: ca-GrQc.txt
  url: https://snap.stanford.edu/data/ca-GrQc.txt.gz
  sha256: f8ce6e931e068b878044b783da99ef603f566c87bcbce7991cd53720879f1660
  pinned: true
  shape: {vertices: 5242, edges: 14484}
  credit: SNAP; Leskovec, Kleinberg and Faloutsos 2007
  family: networks

email-Enron:
  kind: cliques
  file: email-Enron.txt
  url: https://snap.stanford.edu/data/email-Enron.txt.gz
  sha256: ea392d7a4cc24e0d43c16b078939e92aeb2950b6bbb14605dd31856a27273a82
  shape: {vertices: 36692, edges: 183831}
  credit: SNAP; Klimt and Yang 2004, Leskovec et al. 2009
  family: networks

soc-Epinions1:
  kind: cliques
  file: soc-Epinions1.txt
  url: https://snap.stanford.edu/data/soc-Epinions1.txt.gz
  sha256: 3e42b000e66cada74053ac7f8b24de291f9837264421dc2f3730b45cc58d17b1
  shape: {vertices: 75879, edges: 405740}
  credit: SNAP; Richardson, Agrawal and Domingos 2003
  family: networks

wiki-Vote:
  kind: cliques
  file: wiki-Vote.txt
  url: https://snap.stanford.edu/data/wiki-Vote.txt.gz
  sha256: d2afbedf262126f820c6b3dd9f39a6d68e6f5ea839c0508297032ca77578b28a
  pinned: true
  shape: {vertices: 7115, edges: 100762}
  credit: SNAP; Leskovec, Huttenlocher and Kleinberg 2010
  family: networks

karate:
  kind: cliques
  file: karate.graph
  url: https://sites.cc.gatech.edu/dimacs10/archive/data/clustering/karate.graph.bz2
  sha256: f06b7c71274732ee160032d5876fbb6f08f5c5fd7ec06aa716eb107d63b707e9
  shape: {vertices: 34, edges: 78}
  credit: Zachary 1977; DIMACS10
  family: networks

lesmis:
  kind: cliques
  file: lesmis.graph
  sha256: 3c70c34502a05699da9b26bca0b6ed5dbd50c4ad314dac0af159d7f4a34d2f9d
  shape: {vertices: 77, edges: 254}
  credit: Knuth 1993, Stanford GraphBase; DIMACS10
  family: networks

hep-th:
  kind: cliques
  file: hep-th.graph
  sha256: b9f8601cd65c70472c3da10d13b88abf55d1da4b617ca9fd5c8290a9cdee9c2c
  shape: {vertices: 8361, edges: 15751}
  credit: Newman 2001; DIMACS10
  family: networks

chesapeake:
  kind: cliques
  file: chesapeake.mtx
  url: https://suitesparse-collection-website.herokuapp.com/MM/DIMACS10/chesapeake.tar.gz
  member: chesapeake/chesapeake.mtx
  sha256: 5c5e43d4e4a429129426d9261f5ee5e0815cb58b70ebfca3b3e1aa2fa79f7c02
  shape: {vertices: 39, edges: 170}
  credit: Baird and Ulanowicz 1989; DIMACS10 through SuiteSparse
  family: networks

polblogs:
  kind: cliques
  file: polblogs.mtx
  url: https://sparse.tamu.edu/MM/Newman/polblogs.tar.gz
  member: polblogs/polblogs.mtx
  sha256: fcc5809e1f6f309620399b0694071147166ea48d26754644ef0144c839d4b0d9
  shape: {vertices: 1490, edges: 16715}
  credit: Adamic and Glance 2005; Newman group of SuiteSparse
  family: networks

marvel:
  kind: bicliques
  file: marvel.tsv
  sha256: 77e2c665f1c41e9ab7266a275f41bda8a4772d324ecee7a69999bed259e64553
  shape: {left_vertices: 6486, right_vertices: 12942, edges: 96662}
  credit: Characters in Marvel's comic books; the copy in the repository ISCS-ZJU/AdaMBE
  family: bipartite networks

youtube:
  kind: bicliques
  file: youtube.txt
  url: https://raw.githubusercontent.com/YupingLu/biclique/162992cb90d7214c4d868f30f8f560b0bfb097c7/inst/extdata/youtube
  sha256: d806806319cd289ac401606e5a3847b7c0417e182a0af9addcaa035a72d2142f
  pinned: true
  shape: {left_vertices: 94238, right_vertices: 30087, edges: 293360}
  credit: Group memberships on YouTube, from KONECT (Kunegis 2013); the copy in the repository YupingLu/biclique
  family: bipartite networks

SIGN:
  kind: sequences
  file: SIGN.txt
  sha256: 3c93441fd0fa2b9ebb85b2ef606f1d435596ae8962def78aca5ac27d83188981
  shape: {rows: 730, items: 267, mean_length: 52.00}
  credit: Utterances in sign language, from SPMF's collection (Fournier-Viger); the copy in the repository VandinLab/PROMISE
  family: sequences

LEVIATHAN:
  kind: sequences
  file: LEVIATHAN.txt
  sha256: 05c2749c1be5e8376d426fff74854cad88a69de4350dba075ab93a66397ecb91
  shape: {rows: 5834, items: 9025, mean_length: 33.81}
  credit: The sentences of Hobbes's book, from SPMF's collection (Fournier-Viger); the copy in the repository VandinLab/PROMISE
  family: sequences

BIKE:
  kind: sequences
  file: BIKE.txt
  sha256: 7201244d1f7e64ffc9778714623892337a23fc57919ed367e4ed6e0266b4fbba
  shape: {rows: 21078, items: 67, mean_length: 7.28}
  credit: Stations visited by shared bicycles; from the repository VandinLab/PROMISE
  family: sequences

MSNBC:
  kind: sequences
  file: MSNBC.txt
  sha256: fe431bf7e4a18dfd9a2c26f2c50acc9f58284c6046a45721859d2bd35b08093e
  shape: {rows: 31790, items: 17, mean_length: 13.33}
  credit: Page visits at msnbc.com (UCI), the subset in SPMF's collection; the copy in the repository rafkt/C.CPT
  family: sequences
