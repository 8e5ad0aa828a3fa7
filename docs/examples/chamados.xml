<chamados>
  <chamado numero="1" situacao="Fechado" abertura="2024-03-01T09:12:00" empresa="acme" sigiloso="não">
    <titulo>Boleto não registra no banco</titulo>
    <descricao>A remessa volta rejeitada, com a carteira inválida.</descricao>
    <resposta autor="Marina Quintela" interna="não">Troque a carteira para 109 e gere a remessa de novo.</resposta>
  </chamado>
  <chamado numero="2" situacao="Fechado" abertura="2024-03-02T10:00:00" empresa="acme" sigiloso="sim">
    <titulo>Boleto pago em duplicidade pela diretoria</titulo>
  </chamado>
</chamados>
