# Chapter 5, with each word's loss weighted by log(1 / frequency).
extends: thesis/struct2seq
model:
  hidden: 768
  weight_by_rarity: true
