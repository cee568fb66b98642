<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc><titleStmt><title level="a" type="main">SparseMix: Sparse Neighbour Mixing for Node Classification</title></titleStmt></fileDesc>
    <profileDesc><abstract><p>Deep graph neural networks blur the features of distant nodes. We propose SparseMix, a graph convolutional network that mixes each node with only a few learned neighbours. Experiments on the Cora, Citeseer and Pubmed citation networks show that it outperforms state-of-the-art methods for semi-supervised node classification.</p></abstract></profileDesc>
  </teiHeader>
  <text>
    <body>
      <div><head n="1">Introduction</head><p>Graph convolutions average over all neighbours <ref type="bibr" target="#b0">[1]</ref>, and after a few layers all nodes look alike. We propose to keep only the neighbours that a small scorer picks.</p></div>
      <div><head n="2">Experiments</head></div>
      <div><head n="2.1">Datasets</head><p>We evaluate on three citation datasets: Cora, Citeseer and Pubmed. We report the mean test accuracy over ten runs.</p></div>
      <div><head n="2.2">Results</head><p><ref type="table" target="#tab_0">Table 1</ref> compares our SparseMix with the baselines. Our model achieves the best accuracy on all three datasets.</p></div>
      <div><head n="3">Conclusion</head><p>Fewer neighbours make deeper graph networks useful.</p></div>
      <figure type="table" xml:id="tab_0"><head>Table 1 :</head><label>1</label><figDesc>Node classification accuracy (%) compared with previous methods.</figDesc>
        <table>
          <row><cell>Method</cell><cell cols="3">Cora Citeseer Pubmed</cell></row>
          <row><cell>MeanConv [1]</cell><cell>81.2</cell><cell>70.1</cell><cell>78.6</cell></row>
          <row><cell>EdgeAttend [2]</cell><cell>82.7</cell><cell cols="2">72.2 79.1</cell></row>
          <row><cell>HopStack [3]</cell><cell>83.4</cell><cell>71.9</cell><cell>79.8</cell></row>
          <row><cell>SparseMix (ours)</cell><cell>85.3</cell><cell cols="2">73.8 80.9</cell></row>
        </table>
      </figure>
    </body>
    <back>
      <div type="references"><listBibl>
        <biblStruct xml:id="b0"><monogr><title>MeanConv, a made-up baseline</title></monogr></biblStruct>
        <biblStruct xml:id="b1"><monogr><title>EdgeAttend, a made-up baseline</title></monogr></biblStruct>
        <biblStruct xml:id="b2"><monogr><title>HopStack, a made-up baseline</title></monogr></biblStruct>
      </listBibl></div>
    </back>
  </text>
</TEI>
